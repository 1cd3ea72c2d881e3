// Feeds the patches.
// build: --target-env vulkan1.1
#version 450

void main() {
    gl_Position = vec4(0.0);
}
