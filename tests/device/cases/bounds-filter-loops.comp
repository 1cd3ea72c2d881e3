// Loops that have a fast copy though they start below zero, limit their indices, or choose among
// buffers. Each faulty run has one fault that only the test before the copy keeps it from hiding.
// build: --target-env vulkan1.2
// build optimised: -Os --target-env vulkan1.2
#version 460
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src[3];
layout(push_constant) uniform Args { int which, first, last, edge; } args;

void main() {
    uint sum = 0u;
    if (args.which == 0)
        for (int i = args.first; i <= args.last; i++) sum += src[0].v[args.edge + i];
    if (args.which == 1)
        for (int i = args.first; i <= args.last; i++) sum += src[0].v[abs(i)];
    if (args.which == 2)
        for (int i = args.first; i <= args.last; i++) sum += src[0].v[clamp(i, 0, args.edge)];
    if (args.which == 3)
        for (int i = args.first; i <= args.last; i++) sum += src[0].v[min(i, args.edge)];
    if (args.which == 4)
        for (int i = args.first; i <= args.last; i++) sum += src[args.edge].v[i];
    if (args.which == 5)
        for (int i = args.first; i <= args.last; i++) sum += src[i & 1].v[i];
    if (args.which == 6)
        for (int i = args.first; i <= args.last; i++) sum += src[i & 3].v[0];
    dst.v = sum;
}
