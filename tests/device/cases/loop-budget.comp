// Loops that test first, test last and leave from their middle, one of them in a callee. The budget
// is for each entry, so the inner loop's rounds do not add up.
// A runaway stops at 1,000 by itself: an endless one upsets the later loops on an old lavapipe.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint a; uint b; uint c; } args;

uint climb(uint to) {
    uint at = 0u;
    while (true) {
        if (at == to) break;
        at++;
    }
    return at;
}

void main() {
    uint inner = 0u, last = 0u;
    for (uint i = 0u; i < 3u; i++)
        for (uint k = 0u; k != args.a; k++) inner++;
    do last++; while (last != args.b);
    dst.v[0] = inner;
    dst.v[1] = last;
    dst.v[2] = climb(args.c);
    dst.v[3] = 77u;
}
