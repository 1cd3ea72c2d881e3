// build: --target-env vulkan1.1
#version 450
layout(location = 0) out uint colour;

void main() {
    if (gl_PrimitiveID == 0) discard;
    colour = 10u + uint(gl_PrimitiveID);
}
