// Feeds the points.
// build: --target-env vulkan1.1
#version 450

void main() {
    gl_Position = vec4(0.0);
    gl_PointSize = 1.0;
}
