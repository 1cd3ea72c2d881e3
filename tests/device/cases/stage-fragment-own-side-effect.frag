// Early tests would lose the writes of hidden fragments, so they are not added.
// build: --target-env vulkan1.1
#version 450
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(location = 0) out uint colour;

void main() {
    atomicAdd(dst.v[0], 1u);
    colour = 5u;
}
