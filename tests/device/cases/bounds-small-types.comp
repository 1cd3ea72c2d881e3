// Loads of 1, 2 and 8 bytes from ranges that are no multiple of the word or element size. The 8-
// and 16-bit types are storage-only, so a zero constant of those types is not allowed without a new
// capability.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Bytes { uint8_t v[]; } bytes;
layout(set = 0, binding = 2) readonly buffer Halves { float16_t v[]; } halves;
layout(set = 0, binding = 3) readonly buffer Longs { uint64_t v[]; } longs;
layout(push_constant) uniform Args { uint i; uint j; uint k; } args;

void main() {
    dst.v[0] = uint(bytes.v[args.i]);
    dst.v[1] = uint(2.0 * float(halves.v[args.j]));
    uint64_t wide = longs.v[args.k];
    dst.v[2] = uint(wide);
    dst.v[3] = uint(wide >> 32);
}
