// One coordinate serves storage images of every shape. A report names the first axis that fails.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1, r32ui) uniform uimage1D row;
layout(set = 0, binding = 2, r32ui) uniform uimage1DArray rows;
layout(set = 0, binding = 3, r32ui) uniform uimage2D plane;
layout(set = 0, binding = 4, r32ui) uniform uimage2DArray planes;
layout(set = 0, binding = 5, r32ui) uniform uimage3D volume;
layout(push_constant) uniform Args { ivec3 at; } args;

void main() {
    dst.v[0] = imageLoad(row, args.at.x).r;
    dst.v[1] = imageLoad(rows, args.at.xz).r;
    imageStore(plane, args.at.xy, uvec4(99u));
    dst.v[2] = imageAtomicAdd(planes, args.at, 100u);
    dst.v[3] = imageLoad(volume, args.at).r;
}
