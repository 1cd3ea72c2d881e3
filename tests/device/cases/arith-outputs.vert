// A position must be finite; a varying need not be. The second instance has the given w.
// build: --target-env vulkan1.1
#version 450
layout(push_constant) uniform Args { float w; float passed; float red; } args;
layout(location = 0) out float passed;

void main() {
    vec2 corner = vec2(gl_VertexIndex == 1 ? 3.0 : -1.0, gl_VertexIndex == 2 ? 3.0 : -1.0);
    gl_Position = vec4(corner, 0.5, gl_InstanceIndex == 1 && gl_VertexIndex == 2 ? args.w : 1.0);
    passed = args.passed;
}
