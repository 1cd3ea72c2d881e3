#version 450
// Counts the rounds of a loop that has no visible bound, and a checked read in each round.
// build: --target-env vulkan1.0 -g
layout(local_size_x = 3) in;
layout(set = 0, binding = 0) buffer Results { uint results[]; };
layout(push_constant) uniform Push { uint slot, stagger, rounds; };

void main()
{
    uint count = 0, end = rounds - stagger * gl_LocalInvocationIndex;
    for (uint i = 0; i != end; i++)
        count += min(results[100 + (i * i & 7)], 1);
    if (gl_LocalInvocationIndex == 0)
        results[slot] = count;
}
