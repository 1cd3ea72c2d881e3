// Arrays that are too long or of unknown length, beside one that is neither.
// build: --target-env vulkan1.2 -g
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 1) in;
layout(constant_id = 0) const int LENGTH = 2;
layout(set = 0, binding = 0) buffer Longest { uint v; } longest[32];
layout(set = 0, binding = 1) buffer TooLong { uint v; } too_long[33];
layout(set = 0, binding = 2) buffer Open { uint v; } open[];
layout(set = 0, binding = 3) buffer Special { uint v; } special[LENGTH];
layout(push_constant) uniform Args { uint i; } args;

void main() {
    longest[args.i].v = 1u;
    for (int k = 0; k < 2; k++)
        too_long[k].v = 2u;
    open[args.i].v = 3u;
    special[args.i].v = 4u;
}
