// Flash attention divides by the sums of its padding rows too, and drops those. The branch of
// line 13 only chooses a value; that of line 17 decides what is stored.
// build: --target-env vulkan1.1 -g
// build optimised: -Os --target-env vulkan1.1 -g
#version 450
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Dst { float v[]; } dst;
layout(push_constant) uniform Args { uint filled; uint stored; uint tested; } args;
shared float sums[4];
void main() {
    if (gl_LocalInvocationIndex < args.filled) sums[gl_LocalInvocationIndex] = 2.0;
    barrier(); float sum = sums[gl_LocalInvocationIndex];
    float scale = sum == 0.0 ? dst.v[4] : dst.v[5];
    if (gl_LocalInvocationIndex < args.stored)
        dst.v[gl_LocalInvocationIndex] = scale;
    if (gl_LocalInvocationIndex < args.tested)
        if (sum == 7.0) dst.v[6] = 1.0;
}
