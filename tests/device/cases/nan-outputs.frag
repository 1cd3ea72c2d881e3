// What came from the stage before is not this one's fault, and a discarded colour is nobody's.
// build: --target-env vulkan1.1 -g
#version 450
layout(push_constant) uniform Args { float passed; float red; uint mode; } args;
layout(location = 0) flat in float passed;
layout(location = 0) out vec4 colour;

void main() {
    float red = 1.0 / args.red;
    colour = vec4(red, passed * 2.0, 0.0, 1.0);
    if (args.mode == 2u) discard;
}
