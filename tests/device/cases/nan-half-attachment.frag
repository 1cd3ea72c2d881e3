// A colour overflows where it goes into an attachment of halves, as it is when the shader ends.
// build: --target-env vulkan1.1 -g
#version 450
layout(push_constant) uniform Args { float light; uint mode; } args;
layout(location = 0) out vec4 colours[2];

void main() {
    colours[0] = vec4(1.0, args.light, 0.0, 1.0);
    colours[1] = vec4(1.0e6 + args.light);
    if (args.mode == 1u) colours[0].g = min(colours[0].g, 2.0);
    if (args.mode == 2u) discard;
}
