// One invocation fails one instruction on several buffers, and in several ways: in a loop, in an
// inner loop that is left early, through a function, and by address. Each is a fault of its own.
// build: -g --target-env vulkan1.2
// build optimised: -Os --target-env vulkan1.2
#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src[4];
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Words { uint v[]; };
layout(push_constant) uniform Args { Words words[4]; uint which, count, at; } args;

uint fetch(uint i) {
    if (i == 99u)
        return 0u;
    return src[i].v[args.at];
}

void main() {
    uint sum = 0u;
    if (args.which == 0u) {
        for (uint i = 0u; i < args.count; i++)
            sum += src[i].v[args.at];
    } else if (args.which == 1u) {
        for (uint i = 0u; i < args.count; i++)
            for (uint k = 0u; k < 3u; k++) {
                if (src[i].v[args.at + k] == 0u)
                    break;
                sum++;
            }
    } else if (args.which == 2u) {
        for (uint i = 0u; i < args.count; i++)
            sum += fetch(i);
    } else {
        for (uint i = 0u; i < args.count; i++)
            sum += args.words[i].v[args.at];
    }
    dst.v = sum;
}
