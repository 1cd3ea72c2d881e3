// Without Int8, Int16 and Float16, no phi or constant may have these types.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { int v[]; } dst;
layout(set = 0, binding = 1) buffer Bin { f16vec2 halves; int16_t s; uint8_t u; } bins[2];
layout(push_constant) uniform Args { uint from; uint to; } args;

void main() {
    dst.v[0] = int(vec2(bins[args.from].halves).y);
    dst.v[1] = int(bins[args.from].s);
    dst.v[2] = int(uint(bins[args.from].u));
    bins[args.to].s = bins[args.from].s;
}
