// More sites than one place can hold the values of: they lie in registers, on the shelf, and in
// groups that report on the way. Every 11th fails in the first round alone, each with its own index.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(set = 0, binding = 2) readonly buffer Pair { uint v[]; } pair[2];
layout(push_constant) uniform Args { uint rounds, bad_round, which; } args;

#define AT(k) ((k) % 4u + ((k) % 11u == 0u ? beyond * ((k) + 1u) : 0u))
#define TWO(a, k) (a.v[AT(k)] + a.v[AT(k + 1u)])
#define TEN(a, k) (TWO(a, k) + TWO(a, k + 2u) + TWO(a, k + 4u) + TWO(a, k + 6u) + TWO(a, k + 8u))
#define THIRTY(a, k) (TEN(a, k) + TEN(a, k + 10u) + TEN(a, k + 20u))

void main() {
    uint sum = 0u;
    for (uint turn = 0u; turn < args.rounds; turn++) {
        uint beyond = turn == args.bad_round ? 100u : 0u;
        sum += THIRTY(src, 0u) + TEN(pair[args.which], 30u) + THIRTY(src, 40u) + THIRTY(src, 70u);
    }
    dst.v[0] = sum;
}
