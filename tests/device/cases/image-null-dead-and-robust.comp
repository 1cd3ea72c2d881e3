// A null descriptor is never a fault, a dead one is not asked for its size, and a robust device
// keeps the alpha of 1 that it gives a missing texel.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1, r32ui) uniform uimage2D planes[3];
layout(push_constant) uniform Args { int which; int x; } args;

void main() {
    uvec4 texel = imageLoad(planes[args.which], ivec2(args.x, 0));
    dst.v[0] = texel.r;
    dst.v[1] = args.which == 1 ? 0u : texel.a;
}
