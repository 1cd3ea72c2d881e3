// A fetch is held to the extent of its own level, with its offset added. A sample through a sampler
// may lie anywhere.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) uniform usampler2D levels;
layout(set = 0, binding = 2) uniform usampler2DMS samples;
layout(push_constant) uniform Args { int x; int level; int nth; } args;

void main() {
    dst.v[0] = texelFetch(levels, ivec2(args.x, 0), args.level).r;
    dst.v[1] = texelFetchOffset(levels, ivec2(args.x, 1), 0, ivec2(1, -1)).r;
    dst.v[2] = texelFetch(samples, ivec2(0), args.nth).r;
    dst.v[3] = textureLod(levels, vec2(9.0), 0.0).r;
}
