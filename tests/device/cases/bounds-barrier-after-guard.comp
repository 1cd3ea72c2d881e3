// Only some invocations of a workgroup fail a check, and a barrier follows. They must all still
// reach the barrier, and workgroup memory must not be taken for a descriptor.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(push_constant) uniform Args { uint shift; } args;
shared uint tile[8];

void main() {
    uint me = gl_GlobalInvocationID.x;
    tile[me] = src.v[me + args.shift];
    barrier();
    dst.v[me] = tile[7u - me];
}
