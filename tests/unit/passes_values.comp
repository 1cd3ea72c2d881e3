// build: --target-env vulkan1.1
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Data { uint v[]; } data;
shared bool flags[8];

void main() {
    uint unset, large[5000];
    flags[data.v[0]] = unset > 0u;
    large[data.v[1]] = unset;
    data.v[2] = uint(flags[0]) + uint(flags[1]) + large[0] + large[1];
    if (subgroupBallot(data.v[0] == 0u).x != 0u)
        barrier();
}
