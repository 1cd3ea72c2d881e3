// A maker is found from another invocation: through shared memory, a shuffle, a sum and a scan.
// Only the invocations 0 and 1 matter, so any subgroup of at least two will do.
// build: --target-env vulkan1.1 -g
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 2) in;
layout(set = 0, binding = 0) buffer Dst { float v[]; } dst;
layout(push_constant) uniform Args { uint mode; float a; float b; float given; } args;
shared vec2 staged[2];

void main() {
    uint i = gl_LocalInvocationIndex;
    float own = args.a / mix(1.0, args.b, i == 0u);
    float other = 0.0;
    staged[i] = vec2(1.0, own);
    barrier();
    if (args.mode == 0u) other = staged[1u - i].y + 1.0;
    if (args.mode == 1u) other = subgroupShuffleXor(own, 1u);
    if (args.mode == 2u) other = subgroupAdd(own);
    if (args.mode == 3u) other = subgroupExclusiveAdd(own);
    if (args.mode == 4u) other = min(staged[1u - i].y, 3.0);
    barrier();
    staged[i].y = args.given;
    barrier();
    if (args.mode == 5u) other = staged[1u - i].y;
    if (i == 1u) dst.v[0] = other;
}
