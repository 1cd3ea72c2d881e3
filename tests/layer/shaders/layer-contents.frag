#version 450
// Gives a constant; or samples at about the level `first`; or writes or reads a word, or fetches a texel, for each pixel.
// build: --target-env vulkan1.2 -g
#extension GL_GOOGLE_include_directive : require
#include "layer-contents.glsl"
layout(location = 0) out float colour;

void main()
{
    uint i = first + uint(gl_FragCoord.x) + 8u * uint(gl_FragCoord.y);
    colour = 1.0;
    if (verb == 1u)
        colour = 0.5 * texture(sampled, vec3(gl_FragCoord.xy * float(1u << first) / 8.0, second)).x; // draw
    else if (verb == 2u)
        words[i] = 0u;
    else if (verb == 3u && words[i] == 0xdeadbeefu)
        discard;
    else if (verb == 4u && texelFetch(sampled, ivec3(gl_FragCoord.xy, second), 0).x == 0.125)
        words[i] = 0u;
}
