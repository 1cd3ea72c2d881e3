// Compilers split these loads and stores into one for each member. Each is still one fault, and a
// pointer that is aligned as declared is never called misaligned.
// build: --target-env vulkan1.1
// build lines: --target-env vulkan1.1 -g
// build whole: --target-env vulkan1.2
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
struct Item { uvec4 a; uvec4 b; uint c; uint d[2]; };
layout(set = 0, binding = 0) buffer Dst { Item v[]; } dst;
layout(buffer_reference, buffer_reference_align = 16) buffer Items { Item v[]; };
layout(push_constant) uniform Args { Items items; uint i; } args;

void main() {
    Item item = Item(uvec4(1u), uvec4(2u), 3u, uint[2](4u, args.i + 5u));
    dst.v[args.i] = item;
    args.items.v[args.i] = item;
}
