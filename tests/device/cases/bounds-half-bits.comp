// Halves that may only be stored keep every bit through a guard: signalling NaNs and denormals too.
// No feature is added for it.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 1) in;
struct Pair { float16_t low, high; };
layout(set = 0, binding = 0) buffer Dst { float16_t one[2]; f16vec2 two; Pair pair; float wide; } dst;
layout(set = 0, binding = 1) readonly buffer Ones { float16_t v[]; } ones;
layout(set = 0, binding = 2) readonly buffer Twos { f16vec2 v[]; } twos;
layout(push_constant) uniform Args { uint i; } args;

void main() {
    dst.one[0] = ones.v[args.i];
    dst.one[1] = ones.v[args.i + 1u];
    dst.two = twos.v[args.i];
    dst.pair.high = twos.v[args.i].x;
    dst.wide = float(ones.v[args.i + 2u]);
}
