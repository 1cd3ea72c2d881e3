// A descriptor travels through two function calls before it is used, and the same function is also
// called with another binding, so the use alone does not tell set, binding or index.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { float v[]; } dst;
layout(set = 0, binding = 1) uniform sampler2D many[4];
layout(set = 0, binding = 2) uniform sampler2D lone;
layout(push_constant) uniform Args { uint i; } args;

float centre(sampler2D s) { return textureLod(s, vec2(0.5), 0.0).r; }
float scaled(sampler2D s) { return 2.0 * centre(s) + 1.0; }

void main() {
    dst.v[0] = scaled(many[args.i]);
    dst.v[1] = scaled(lone);
}
