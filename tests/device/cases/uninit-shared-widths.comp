// Shared arrays of bytes and halves, whose lengths are no multiples of a word, and of 64-bit numbers.
// build: --target-env vulkan1.1 -g
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(constant_id = 0) const uint HALVES = 7;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint count; uint bits; uint byte; uint low; uint wide; } args;
shared int8_t bytes[2][10];
shared float16_t halves[HALVES];
shared uint64_t sums[16];

void main() {
    uint i = gl_LocalInvocationID.x;
    if (i < args.count && i < 10u) bytes[1][i] = int8_t(args.bits >> 8u * (i % 4u));
    if (i < args.count && i < HALVES) halves[i] = unpackFloat2x16(args.bits)[i % 2u];
    if (i < args.count) sums[i] = uint64_t(args.bits);
    int8_t unset;
    if (args.count == 15u && i < 4u) bytes[1][i] = unset;
    barrier();
    if (i != 0u) return;
    int8_t byte = bytes[1][args.byte];
    float16_t low = halves[args.low];
    uint64_t sum = sums[args.wide];
    dst.v[0] = uint(byte) + 1u;
    dst.v[1] = uint(low > 0.0hf);
    dst.v[2] = uint(sum) + 1u;
}
