// Each loop goes on until the shader sees its own report in the output, or gives up. A loop that
// never ends must report in the same way.
// build: --target-env vulkan1.2
// build many: --target-env vulkan1.2 -DMANY
// build optimised: --target-env vulkan1.2 -Os
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 2) in;
layout(set = 0, binding = 0) buffer Dst { uint seen; uint sum; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(buffer_reference) volatile buffer Output { uint slots, log_words, faults; };
layout(push_constant) uniform Args { uint mode; uint i; Output reports; } args;
shared bool goes_on;

#ifdef MANY
#define R4(n) src.v[z + n] + src.v[z + n + 1u] + src.v[z + n + 2u] + src.v[z + n + 3u]
#define READS (R4(0u) + R4(0u) + R4(0u) + R4(0u) + R4(0u) + R4(0u))
#else
#define READS 0u
#endif
#define WAITS(rounds) (args.reports.faults == 0u && rounds * rounds < 1000000u)

uint wait_in_call() {
    uint rounds = 0u;
    while (WAITS(rounds)) rounds++;
    return rounds;
}

uint read_in_call(uint i) {
    if (i == 0u) return 0u;
    return src.v[i];
}

void main() {
    uint z = args.mode >> 8, sum = READS + READS, rounds = 0u;
    uint i = gl_LocalInvocationIndex == 1u ? args.i : 0u;
    if (args.mode == 0u) {
        for (; WAITS(rounds); rounds++) sum += src.v[rounds == 5u ? i : 0u] + READS;
    } else if (args.mode == 1u) {
        sum += READS + src.v[i];
        rounds = wait_in_call();
    } else if (args.mode == 2u) {
        sum += read_in_call(i);
        do {
            barrier();
            if (gl_LocalInvocationIndex == 0u) goes_on = WAITS(rounds);
            rounds++;
            barrier();
        } while (goes_on);
    } else {
        for (uint outer = 0u; outer < 2u; outer++) {
            for (; outer == 1u && WAITS(rounds); rounds++) {}
            if (outer == 1u) break;
            sum += READS + src.v[i];
        }
    }
    uint seen = args.reports.faults;
    dst.seen = seen;
    dst.sum = sum + rounds + READS;
}
