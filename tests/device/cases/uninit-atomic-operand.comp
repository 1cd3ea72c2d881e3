// An atomic on shared memory uses its operand.
// build: -g
#version 450
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint set; uint gathered; } args;
shared uint highest;

void main() {
    uint i = gl_LocalInvocationID.x, level;
    if (i == 0u) highest = 0u;
    if (i < args.set) level = 3u * i;
    barrier();
    uint doubled = 2u * level;
    if (i < args.gathered) atomicMax(highest, doubled);
    barrier();
    if (i == 0u) dst.v[0] = highest;
}
