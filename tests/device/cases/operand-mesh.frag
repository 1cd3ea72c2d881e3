// Shows that the triangle survived.
// build: --target-env vulkan1.3
#version 460
layout(location = 0) out uint colour;

void main() {
    colour = 7u;
}
