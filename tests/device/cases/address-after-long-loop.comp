// Debian 12's lavapipe gives all the loops of a shader 65,535 rounds together. What follows a loop
// that has used them up must still be read, and reported.
// build: --target-env vulkan1.2
#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Words { uint v[]; };
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { Words words; uint rounds, at; } args;

void main() {
    uint sum = 1u;
    for (uint i = 0u; i < args.rounds; i++)
        sum = sum * 3u + i;
    dst.v[0] = args.words.v[0];
    dst.v[1] = args.words.v[1];
    dst.v[args.at] = sum;
}
