// In a shader with over 64 accesses, a run of reads in a loop leaves its member.
// build: --target-env vulkan1.1 -g
#version 450
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
struct Block { uint quants[2]; uint scale; };
layout(set = 0, binding = 1) readonly buffer Src { Block blocks[]; } src;
layout(push_constant) uniform Args { uint count; uint first; uint second; } args;

#define FOUR dst.v[1]++; dst.v[1]++; dst.v[1]++; dst.v[1]++;

void main() {
    uint sum = 0u;
    for (uint i = 0u; i != args.count; i++)
        sum += src.blocks[i].quants[args.first] + 100u * src.blocks[i].quants[args.second];
    dst.v[0] = sum;
    FOUR FOUR FOUR FOUR FOUR FOUR FOUR FOUR FOUR
}
