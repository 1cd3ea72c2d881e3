// Reads, writes, atomics and queries of storage images and storage texel buffers.
// build: --target-env vulkan1.0
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1, r32ui) uniform uimage2D planes[2];
layout(set = 0, binding = 2, r32ui) uniform uimageBuffer rows[2];
layout(push_constant) uniform Args { int from; int to; } args;

void main() {
    dst.v[0] = imageLoad(planes[args.from], ivec2(0)).r;
    imageStore(planes[args.to], ivec2(1, 0), uvec4(50u));
    dst.v[1] = imageAtomicAdd(planes[args.from], ivec2(2, 0), 5u);
    dst.v[2] = uint(imageSize(planes[args.from]).x);
    dst.v[3] = imageAtomicAdd(rows[args.to], 1, imageLoad(rows[args.from], 0).r);
}
