// Every index here is one that GLSL ES allows.
// build: --target-env vulkan1.0
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Bin { vec4 v[]; } bins[2];
layout(set = 0, binding = 1) uniform Scale { vec4 v; } scales[2];
layout(set = 0, binding = 2) uniform sampler2D textures[2];
layout(push_constant) uniform Args { uint i; } args;

void main() {
    for (int k = 0; k < 2; k++)
        bins[1].v[args.i + k] = scales[k].v * textureLod(textures[args.i], vec2(0.0), 0.0);
}
