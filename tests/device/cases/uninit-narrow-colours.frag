// Programs often want less of an attachment than it has.
// build: --target-env vulkan1.1 -g
#version 450
layout(push_constant) uniform Args { float red; } args;
layout(location = 0) out vec3 colour;

void paint() {
    colour.rg = vec2(args.red, 0.5);
}

void main() {
    paint();
}
