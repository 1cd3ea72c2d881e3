// One base pointer reaches into several buffers in a loop, so a remembered range is only a fast
// path. A callee gets the pointer as a parameter.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint v[]; };
layout(push_constant) uniform Args { Words words; uint n; } args;

void bump(Words words, uint i) {
    words.v[i] = 100u + i;
}

void main() {
    uint sum = 0u;
    for (uint i = 0u; i < args.n; i++) {
        sum += args.words.v[i];
        bump(args.words, i);
    }
    dst.v[0] = sum;
}
