// Atomics, array lengths, struct and matrix loads and stores, and modf's second result. Every
// operation adds to what is there, so one that ran twice would show.
// build: --target-env vulkan1.0
// build storage-class: --target-env vulkan1.3
// build debug: --target-env vulkan1.1 -gVS
#version 450
layout(local_size_x = 1) in;
struct Pair { uint a; uint b[2]; };
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) buffer Bin {
    uint counter;
    Pair pair;
    layout(row_major) mat2 m;
    float whole;
    uint tail[];
} bins[2];
layout(push_constant) uniform Args { uint from; uint to; } args;

void main() {
    dst.v[0] = atomicAdd(bins[args.from].counter, 5u);
    dst.v[1] = atomicCompSwap(bins[args.to].counter, 10u, 77u);
    dst.v[2] = uint(bins[args.from].tail.length());
    Pair pair = bins[args.from].pair;
    dst.v[3] = pair.b[1];
    pair.a += 1u;
    bins[args.to].pair = pair;
    mat2 m = bins[args.from].m;
    dst.v[4] = uint(m[1][0]);
    bins[args.to].m += m;
    dst.v[5] = uint(4.0 * modf(float(args.from) + 3.25, bins[args.to].whole));
}
