// A write that is partly inside is dropped whole, and a failed atomic yields zero and changes
// nothing.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) buffer Quads { uvec4 v[]; } quads;
layout(set = 0, binding = 2) buffer Cells { uint v[]; } cells;
layout(push_constant) uniform Args { uint q; uint c; } args;

void main() {
    quads.v[args.q] = uvec4(9u);
    dst.v[0] = atomicExchange(cells.v[args.c], 7u);
    dst.v[1] = atomicCompSwap(cells.v[args.c], 7u, 8u);
    dst.v[2] = atomicMax(cells.v[args.c], 20u);
}
