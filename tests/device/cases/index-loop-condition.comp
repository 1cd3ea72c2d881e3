// A descriptor array is indexed in a loop's condition and in its continue block, where a guard
// cannot be nested in the usual way.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Rule { uint limit; uint skip; } rule[3];
layout(push_constant) uniform Args { uint a; uint b; } args;

void main() {
    uint sum = 0u, rounds = 0u;
    for (uint i = 0u; i < rule[args.a].limit; i += 1u + rule[args.b].skip) {
        sum += i;
        rounds++;
    }
    dst.v[0] = sum;
    dst.v[1] = rounds;
}
