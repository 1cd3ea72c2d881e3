// Covers the whole target at depth 0.5, for cases that bring only a fragment shader.
// build: --target-env vulkan1.0
#version 450

void main() {
    gl_Position = vec4(gl_VertexIndex == 1 ? 3.0 : -1.0, gl_VertexIndex == 2 ? 3.0 : -1.0, 0.5, 1.0);
}
