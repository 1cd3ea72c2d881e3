// Under every pass these loops run as copies without guards, which must still follow bad values.
// build: --target-env vulkan1.1 -g
// build optimised: -Os --target-env vulkan1.1
#version 450
layout(set = 0, binding = 0) buffer Dst { float v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { float v[]; } src;
layout(push_constant) uniform Args { uint n; uint filled; float scale; } args;
shared float tile[4];

void main() {
    for (uint i = 0u; i < args.filled; i++) tile[i] = src.v[i];
    float sum = 0.0;
    for (uint i = 0u; i < args.n; i++) {
        float term = src.v[i] * args.scale;
        if (i != 1u) term = min(term, 8.0);
        sum += term + tile[i];
    }
    dst.v[0] = sum;
}
