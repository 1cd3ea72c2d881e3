// build: --target-env vulkan1.1
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Data { uint v[]; } data;

void main() {
    if (subgroupBallot(data.v[0] == 0u).x != 0u)
        barrier();
}
