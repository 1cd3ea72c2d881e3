// Each loop runs as a copy without checks if one test before it rules out every fault. Each run has
// one fault that only that test keeps the copy from hiding.
// build: --target-env vulkan1.1
// build optimised: -Os --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(set = 0, binding = 2, r32ui) readonly uniform uimage2D picture;
layout(push_constant) uniform Args { uint n, first, divisor, shift; int x, y; uint rounds; } args;
shared uint tile[4];

void main() {
    for (uint i = 0u; i < 4u; i++) tile[i] = i + 1u;
    uint tiled = 0u, shifted = 0u, texels = 0u, counted = 0u, divided = 0u;
    for (uint i = 0u; i < args.n; i++) tiled += src.v[i] * tile[args.first + i];
    for (uint i = 0u; i < args.n; i++) divided += src.v[i] / (args.divisor - i);
    for (uint i = 0u; i < args.n; i++) shifted += src.v[i] >> args.shift + i;
    for (int i = 0; i < int(args.n); i++)
        texels += imageLoad(picture, ivec2(args.x, args.y) + ivec2(i, 0)).x;
    for (uint i = 0u; i < args.rounds; i++) counted += src.v[i & 3u];
    dst.v[0] = tiled;
    dst.v[1] = shifted;
    dst.v[2] = texels;
    dst.v[3] = counted;
    dst.v[4] = divided;
}
