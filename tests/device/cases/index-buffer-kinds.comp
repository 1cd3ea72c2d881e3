// A load, a store, an atomic and a length query, each through its own index into arrays of buffers.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) uniform Fixed { uint value; } fixeds[2];
layout(set = 0, binding = 2) buffer Open { uint head; uint tail[]; } opens[3];
layout(push_constant) uniform Args { uint a; uint b; uint c; uint d; uint e; } args;

void main() {
    dst.v[0] = fixeds[args.a].value;
    dst.v[1] = opens[args.b].head;
    opens[args.c].tail[0] = 50u;
    dst.v[2] = atomicAdd(opens[args.d].tail[1], 5u);
    dst.v[3] = uint(opens[args.e].tail.length());
}
