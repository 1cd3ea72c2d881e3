// Early tests would ignore the depth that brings these fragments to the front, so they are not
// added.
// build: --target-env vulkan1.1
#version 450
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(location = 0) out uint colour;

void main() {
    gl_FragDepth = 0.125;
    colour = src.v[1];
}
