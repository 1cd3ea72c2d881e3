// An undefined value is reported where it arose, however often it passes through shared memory.
// build: --target-env vulkan1.1 -g
#version 450
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint unset; uint count; uint value; } args;
shared uvec2 sums[8];

void main() {
    uint i = gl_LocalInvocationIndex;
    uint sum, spare;
    if (i != args.unset) sum = 0u;
    sum += args.value;
    if (i < args.count) sums[i] = uvec2(sum, spare);
    barrier();
    for (uint step = 4u; step > 0u; step /= 2u) {
        if (i < step) sums[i].x += sums[i + step].x;
        barrier();
    }
    if (i == 0u) dst.v[0] = sums[0].x / 8u;
}
