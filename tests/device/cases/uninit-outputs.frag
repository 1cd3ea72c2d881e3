// build: --target-env vulkan1.1 -g
#version 450
layout(push_constant) uniform Args { uint skipped; uint is_lit; } args;
layout(location = 0) flat in vec4 fog;
layout(location = 1) flat in float light;
layout(location = 2) flat in float spare;
layout(location = 0) out vec4 colour;

void main() {
    vec4 doubled = 2.0 * fog;
    float green = 0.0;
    if (args.is_lit != 0u) green = light + fog.z;
    colour = vec4(doubled.y, green, 0.0, 1.0);
}
