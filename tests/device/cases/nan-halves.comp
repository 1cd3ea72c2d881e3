// Halves overflow in arithmetic and in a conversion, and a whole array goes through a call.
// build: --target-env vulkan1.2 -g
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(constant_id = 0) const uint COUNT = 3u;
layout(set = 0, binding = 0) buffer Dst { float v[]; } dst;
layout(push_constant) uniform Args { float term; uint rounds; } args;

void add(inout float16_t sums[COUNT], uint at, float16_t term) {
    sums[at] += term;
}

void main() {
    float16_t term = float16_t(args.term);
    float16_t sums[COUNT];
    for (uint i = 0u; i < COUNT; i++) sums[i] = float16_t(0.0);
    for (uint i = 0u; i < args.rounds; i++) add(sums, i % 2u, term);
    dst.v[0] = float(sums[0]);
}
