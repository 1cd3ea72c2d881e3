// An output matters only if an attachment takes it. Nothing takes location 1.
// build: --target-env vulkan1.1 -g
#version 450
layout(push_constant) uniform Args { uint mode; } args;
layout(location = 0) out vec4 colour;
layout(location = 1) out vec4 spare;

void main() {
    if (args.mode == 4u) discard;
    float green;
    if (args.mode != 1u) green = 0.5;
    colour.rg = vec2(1.0, green);
    if (args.mode != 2u) colour.ba = vec2(0.25);
    if (args.mode != 3u) gl_FragDepth = 0.5;
    if (args.mode == 9u) spare = vec4(1.0);
}
