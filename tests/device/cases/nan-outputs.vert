// An output is judged as it is when the shader ends.
// build: --target-env vulkan1.1 -g
#version 450
layout(push_constant) uniform Args { float passed; float red; uint mode; } args;
layout(location = 0) flat out float passed;

void main() {
    vec2 corner = vec2(gl_VertexIndex == 1 ? 3.0 : -1.0, gl_VertexIndex == 2 ? 3.0 : -1.0);
    gl_Position = vec4(corner, 0.5, 1.0);
    passed = 1.0 / args.passed;
    if (args.mode == 1u) passed = min(passed, 4.0);
}
