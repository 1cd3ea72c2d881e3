// Index times stride, or offset plus size, wraps around in 32 bits and lands inside the buffer
// again, so a plain comparison lets the access through.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uvec4 v; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uvec4 cell[]; } src;
layout(push_constant) uniform Args { int i; } args;

void main() {
    dst.v = src.cell[args.i];
}
