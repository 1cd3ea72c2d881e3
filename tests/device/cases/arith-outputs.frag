// A colour must be finite. It is written all the same.
// build: --target-env vulkan1.1
#version 450
layout(push_constant) uniform Args { float w; float passed; float red; } args;
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(args.red, 0.0, 0.0, 1.0);
}
