// Counted loops of every form. None needs a switch over the elements.
// build: --target-env vulkan1.1
// build debug: --target-env vulkan1.3 -gVS
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint tests; uint last; } dst;
layout(set = 0, binding = 1) buffer Bin { uint v[7]; } bins[4];
layout(push_constant) uniform Args { int stop; int beyond; } args;

void return_early() {
    for (int i = 0; i < 4; i++) {
        if (i == args.stop)
            return;
        bins[i].v[5] += 1u;
    }
}

void main() {
    for (uint i = 3u; i < 4u; i--)
        bins[i].v[0] += i + 1u;

    for (int i = 0; dst.tests++, i != 4; i += 2) {
        int next = i + 1;
        bins[next].v[1] += 1u;
    }

    int k = 0;
    do
        bins[k].v[2] += 1u;
    while (++k < 3);

    for (int i = 0; i < 4; i++)
        for (int j = 0; j < i; j++)
            bins[j].v[3] += 1u;

    for (k = 0; k < 4; k++) {
        if (k == 1)
            continue;
        if (k == args.stop)
            break;
        bins[k].v[4] += 1u;
    }
    dst.last = uint(k);

    return_early();

    k = 1;
    while (true) {
        if (k > 8)
            break;
        if (k < 4 || args.beyond != 0)
            bins[k].v[6] += 1u + bins[k].v[0];
        k <<= 1;
    }
}
