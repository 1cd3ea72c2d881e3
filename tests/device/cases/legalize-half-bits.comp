// Halves that may only be stored keep every bit through a switch: signalling NaNs and denormals too.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { f16vec2 two; float wide; } dst;
layout(set = 0, binding = 1) buffer Bin { f16vec2 two; float16_t one, copy; } bins[2];
layout(push_constant) uniform Args { uint from; uint to; } args;

void main() {
    dst.two = bins[args.from].two;
    dst.wide = float(bins[args.from].copy);
    bins[args.to].copy = bins[args.from].one;
}
