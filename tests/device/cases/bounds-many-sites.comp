// Forty instructions fail in one invocation, some in a callee that returns early. Each reports, or
// is counted as dropped.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(push_constant) uniform Args { uint i; } args;

#define TWO(k) (src.v[args.i + (k)] + src.v[args.i + (k) + 1u])
#define TEN(k) (TWO(k) + TWO(k + 2u) + TWO(k + 4u) + TWO(k + 6u) + TWO(k + 8u))

uint upper() {
    uint sum = TEN(20u);
    if (args.i != 12345u) return sum + TEN(30u);
    return 0u;
}

void main() {
    dst.v[0] = TEN(0u) + TEN(10u) + upper();
}
