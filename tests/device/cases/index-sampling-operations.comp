// Samples, fetches, gathers and queries through one index. Each instruction reports, and each
// yields zero.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) uniform usampler2D pictures[2];
layout(push_constant) uniform Args { uint i; } args;

void main() {
    dst.v[0] = textureLod(pictures[args.i], vec2(0.25), 1.0).r;
    dst.v[1] = textureGrad(pictures[args.i], vec2(0.75), vec2(0.0), vec2(0.0)).r;
    dst.v[2] = texelFetch(pictures[args.i], ivec2(1, 0), 0).r;
    dst.v[3] = textureGather(pictures[args.i], vec2(0.5)).x;
    dst.v[4] = uint(textureSize(pictures[args.i], 0).x);
    dst.v[5] = uint(textureQueryLevels(pictures[args.i]));
}
