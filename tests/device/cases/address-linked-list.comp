// A list is walked through a pointer type that refers to itself. A checked load yields a pointer,
// and such a pointer has no null constant to stand in for a failed load.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Link;
layout(buffer_reference, buffer_reference_align = 8, std430) buffer Link { Link next; uint value; };
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { Link head; uint n; } args;

void main() {
    Link at = args.head;
    uint sum = 0u;
    for (uint k = 0u; k < args.n; k++) {
        sum += at.value;
        at = at.next;
    }
    dst.v[0] = sum;
}
