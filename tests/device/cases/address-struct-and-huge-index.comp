// A whole struct through an address, at an index whose byte offset can pass 32 bits or be negative.
// A dropped write must not come back in a failed read.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
struct Item { uint tag; uint pair[2]; };
layout(buffer_reference, buffer_reference_align = 4) buffer Items { Item v[]; };
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint v[]; };
layout(push_constant) uniform Args { Items items; Words words; int i; int w; } args;

void main() {
    args.words.v[args.w] = 77u;
    Item item = args.items.v[args.i];
    dst.v[0] = item.tag + item.pair[0] + item.pair[1];
}
