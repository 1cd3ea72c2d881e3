// Assumptions in a callee, in a branch, and in a loop that could otherwise run as a fast copy.
// build: --target-env vulkan1.2 -g
#version 450
#extension GL_EXT_expect_assume : require
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(push_constant) uniform Args { uint invocations, rounds, most, divisor; } args;

uint twice(uint i) {
    assumeEXT(i < args.invocations);
    return 2u * i;
}

void main() {
    uint sum = twice(gl_GlobalInvocationID.x);
    for (uint i = 0u; i < args.rounds; i++) {
        uint value = src.v[i];
        assumeEXT(value <= args.most);
        sum += value;
    }
    if (args.rounds == 0u) assumeEXT(args.divisor != 0u);
    dst.v[gl_GlobalInvocationID.x] = expectEXT(sum, 0u);
}
