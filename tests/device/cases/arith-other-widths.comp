// Each limit follows the operand's own width, from 8 to 64 bits.
// build: --target-env vulkan1.1
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint by8; uint by64; int top; uint high; float f; } args;

void main() {
    dst.v[0] = uint(uint8_t(1u) << uint8_t(args.by8));
    dst.v[1] = uint((1ul << args.by64) >> 32);
    dst.v[2] = uint(int16_t(args.top) / int16_t(args.top | 0xffff));
    dst.v[3] = uint((6ul << 32) / (uint64_t(args.high) << 32));
    dst.v[4] = uint(uint8_t(float16_t(args.f)));
    dst.v[5] = uint(uint64_t(double(args.f) * 72057594037927936.0lf) >> 56);
}
