// A read whose value waits in a phi for the next round. The first loop always uses it; the second
// fetches ahead, and drops its last. The third indexes a member by what it has read.
// build: --target-env vulkan1.1 -g
// build optimised: -Os --target-env vulkan1.1 -g
#version 450
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) uniform Table { uvec4 near[2]; uvec4 after; } table;
layout(push_constant) uniform Args { uint pops; uint rounds; uint first; uint far; } args;

void main() {
    uint stack[3] = { args.first, 2u, 3u }, at = 0u, sum = 0u;
    for (uint top = 0u;; top++) {
        dst.v[at] = at + 10u;
        if (top == args.pops)
            break;
        at = stack[top];
    }
    uint ahead = stack[0];
    for (uint i = 0u; i < args.rounds; i++) {
        sum = sum * 10u + ahead;
        ahead = stack[i + 1u];
    }
    dst.v[4] = sum;
    for (uint i = 0u; i < args.rounds; i++)
        dst.v[5] += table.near[dst.v[6] * args.far].x;
}
