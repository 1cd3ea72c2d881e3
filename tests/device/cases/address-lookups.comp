// Each pointer is looked up once, before the inner loop, which has no counter. Each word names the
// next element, until one is 99.
// build: --target-env vulkan1.2
// build optimised: -Os --target-env vulkan1.2
#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
struct Link { int next; uint value; };
layout(buffer_reference, buffer_reference_align = 4) buffer Links { Link at[]; };
layout(set = 0, binding = 0) buffer Dst { uint v[2]; } dst;
layout(push_constant) uniform Args { Links lists[2]; int first[2]; int count; } args;

void main() {
    for (int turn = 0; turn < args.count; turn++) {
        Links links = args.lists[turn & 1];
        uint sum = 0u;
        for (int i = args.first[turn & 1]; i != 99;) {
            int next = links.at[i].next;
            uint value = links.at[i].value;
            sum += value;
            i = value == 0u ? 99 : next;
        }
        dst.v[turn] = sum;
    }
}
