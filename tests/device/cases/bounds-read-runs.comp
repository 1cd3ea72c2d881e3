// Reads in a loop share one test and run together, yet each passes or fails alone. None may move
// past a write to its buffer or to its index, or before the read that gives its index.
// build: -g --target-env vulkan1.2
// build optimised: -Os --target-env vulkan1.2
#version 460
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 1) in;
struct Item { uint next; uint16_t small; float16_t scale; uint words[2]; };
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) buffer Src { uint head; Item items[]; } src;
layout(push_constant) uniform Args { uint which, count, word; } args;

void main() {
    uint sum = 0u;
    for (uint i = 0u; i != args.count; i++) {
        if (args.which == 0u) {
            sum += src.items[i].words[args.word] * 1000u;
            sum += uint(src.items[i].small) * 100u;
            sum += uint(float(src.items[i].scale)) * 10u;
            sum += src.head;
        } else if (args.which == 1u) {
            sum += src.items[i].words[0];
            src.items[args.word].words[1] = 9u;
            sum += src.items[i].words[1] * 10u;
        } else {
            uint at = i;
            sum += src.items[at].words[0];
            at = src.items[at].next;
            sum += src.items[at].words[0] * 10u;
            sum += src.items[i].words[1] * 100u;
        }
    }
    dst.v[0] = sum;
}
