// As hang-loops, in a fragment shader, with a loop whose limit has wrapped below zero.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_buffer_reference : require
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(buffer_reference) volatile buffer Output { uint slots, log_words, faults; };
layout(location = 0) out uint colour;
layout(push_constant) uniform Args { uint mode; uint i; Output reports; } args;

void main() {
    uint last = src.v[args.i] - 1u;
    colour = 0u;
    for (uint n = 0u; n < last && colour == 0u && n * n < 1000000u; n++) colour = args.reports.faults;
}
