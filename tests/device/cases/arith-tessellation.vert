// A position that only feeds the next stage may hold anything.
// build: --target-env vulkan1.1
#version 450
layout(push_constant) uniform Args { float passed; uint draws_it; } args;

void main() {
    gl_Position = vec4(args.passed);
}
