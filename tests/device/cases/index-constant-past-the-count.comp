// A constant index is inside the layout, but past the count that the set was allocated with.
// build: --target-env vulkan1.2
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint value; } src[4];

void main() {
    dst.v[0] = src[0].value;
    dst.v[1] = src[3].value;
}
