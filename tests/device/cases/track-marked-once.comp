// 256 invocations use the same descriptors again and again, through an index reloaded from one push
// constant. Each descriptor and variable is logged once.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Words { uint v[]; } words[4];
layout(set = 0, binding = 1) readonly buffer Pairs { uvec2 v[]; } pairs[4];
layout(push_constant) uniform Args { uint i; uint rounds; } args;

void main() {
    uint sum = words[args.i].v[0] + words[args.i].v[1] + pairs[args.i].v[0].y;
    for (uint k = 0u; k < args.rounds; k++) sum += words[k & 1u].v[0];
    atomicAdd(dst.v[0], sum);
}
