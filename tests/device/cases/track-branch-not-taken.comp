// The same descriptor is used in a branch and again in a loop that may run zero times. Hoisting or
// merging the marks records descriptors that were never touched, or loses one that was.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint value; } src[4];
layout(set = 0, binding = 2) uniform Bonus { uint value; } bonus;
layout(push_constant) uniform Args { uint take; uint rounds; uint i; } args;

void main() {
    uint i = args.i, sum = 0u;
    if (args.take != 0u) sum = src[i].value + bonus.value;
    for (uint k = 0u; k < args.rounds; k++) sum += src[i].value;
    dst.v[0] = sum;
}
