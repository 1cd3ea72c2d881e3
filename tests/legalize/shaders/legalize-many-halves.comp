// A switch of stores in each of so many cases would be too much code.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Bin { float16_t v; } bins[65];
layout(push_constant) uniform Args { uint from; uint to; } args;

void main() {
    bins[args.to].v = bins[args.from].v;
}
