// A whole struct in scalar layout is loaded at once and ends on the buffer's last byte. Its size
// must come from the offsets in the module, not from std430 rules.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 1) in;
struct Item { uint tag; uvec3 low; uvec3 high; };
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1, scalar) readonly buffer Src { Item items[]; } src;
layout(push_constant) uniform Args { uint i; } args;

void main() {
    Item it = src.items[args.i];
    uvec3 both = it.low + it.high;
    dst.v[0] = it.tag + both.x + both.y + both.z;
}
