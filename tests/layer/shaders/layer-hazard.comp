#version 450
// Reads, writes or adds to sixteen words of one of three buffers, by descriptor or by address.
// build: --target-env vulkan1.2 -g
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 16) in;

layout(binding = 0) buffer Bound { uint words[]; } bound[3];
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint words[]; };
layout(push_constant) uniform Push { uint verb, element, first; Words address; };

void main()
{
    uint i = first + gl_LocalInvocationIndex, seen = 0u;
    switch (verb) {
    case 0u: seen = bound[element].words[i]; break;
    case 1u: bound[element].words[i] = 0u; break;
    case 2u: atomicAdd(bound[element].words[i], 0u); break;
    case 3u: seen = address.words[i]; break;
    case 4u: address.words[i] = 0u; break;
    }
    if (seen == 0xdeadbeefu)
        bound[2].words[i] = seen;
}
