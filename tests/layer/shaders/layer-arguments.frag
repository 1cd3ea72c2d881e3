// Counts the points.
// build: --target-env vulkan1.3 -g
#version 450
layout(location = 0) flat in uint sum;
layout(set = 0, binding = 0) buffer Results { uint points, groups, sums; };

void main() {
    atomicAdd(points, 1u);
    atomicOr(sums, sum);
}
