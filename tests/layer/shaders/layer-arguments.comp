// Counts the workgroups, by a step that lies where the layer's own shader has its push constants.
// build: --target-env vulkan1.3 -g
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Results { uint points, groups; };
layout(push_constant) uniform Push { layout(offset = 124) uint step; };

void main() {
    atomicAdd(groups, step);
}
