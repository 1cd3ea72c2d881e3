// One line overruns eight buffers, which are eight faults. When they fill the table, they must not
// crowd out the one fault of another line.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src[8];
layout(push_constant) uniform Args { uint i; } args;

void main() {
    uint value = src[gl_WorkGroupID.x].v[args.i];
    if (gl_WorkGroupID.x == 7u) dst.v[args.i] = value;
}
