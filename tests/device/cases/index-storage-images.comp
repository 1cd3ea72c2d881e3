// Every operation on an array of storage images. The atomic reaches its image through a texel
// pointer, not a load.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1, r32ui) uniform uimage2D planes[2];
layout(push_constant) uniform Args { uint a; uint b; uint c; uint d; } args;

void main() {
    dst.v[0] = imageLoad(planes[args.a], ivec2(0)).r;
    imageStore(planes[args.b], ivec2(1, 0), uvec4(50u));
    dst.v[1] = imageAtomicAdd(planes[args.c], ivec2(2, 0), 5u);
    dst.v[2] = uint(imageSize(planes[args.d]).x);
}
