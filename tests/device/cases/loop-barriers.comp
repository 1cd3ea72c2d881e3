// A loop that holds a barrier, or that a caller's barrier follows, is reported and left to run. One
// after the last barrier is ended.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 2) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint before; uint around; uint after; } args;

uint count_to(uint n) {
    uint i = 0u;
    while (i < n) i++;
    return i;
}

void main() {
    uint id = gl_LocalInvocationIndex, around = 0u, after = 0u;
    uint before = count_to(id == 1u ? args.before : 0u);
    for (; around < args.around; around++) barrier();
    barrier();
    while (id == 1u && after < args.after) after++;
    if (id == 1u) {
        dst.v[0] = before;
        dst.v[1] = around;
        dst.v[2] = after;
    }
}
