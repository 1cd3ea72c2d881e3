// One invocation fails, and all must be together again for the subgroup operation that follows.
// build: --target-env vulkan1.1
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(push_constant) uniform Args { uint shift; } args;

void main() {
    uint me = gl_GlobalInvocationID.x;
    dst.v[me] = subgroupAdd(src.v[me + args.shift]);
}
