// Barriers, shuffles and descriptor indices. Any subgroup of 4 to 128 invocations will do.
// build: --target-env vulkan1.1 -g
#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 256) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Material { uint density; } materials[2];
layout(push_constant) uniform Args { uint mode; uint count; uint odd; } args;

void main() {
    uint i = gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
    if (i >= args.count) return;
    uint result = 1u;
    if (args.mode == 0u) {
        barrier();
    } else if (args.mode == 1u) {
        result = subgroupShuffleXor(i, 1u);
    } else if (args.mode == 2u) {
        uint below = subgroupShuffleUp(i, 1u);
        if (gl_SubgroupInvocationID > 0u) result = below + 1u;
    } else if (args.mode == 3u) {
        result = materials[i == 1u ? args.odd : 0u].density;
    } else {
        result = materials[nonuniformEXT(i == 1u ? args.odd : 0u)].density;
    }
    if (i == 2u) dst.v[0] = result;
}
