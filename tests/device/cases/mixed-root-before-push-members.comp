// The root takes push-constant bytes between two members of the block, at an offset that is no
// multiple of 8.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(push_constant) uniform Args { uint i; layout(offset = 16) uint add[2]; } args;

void main() {
    dst.v[0] = src.v[args.i] + args.add[args.i & 1u];
}
