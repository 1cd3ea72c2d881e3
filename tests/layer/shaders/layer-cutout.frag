#version 450
// Cuts out every third pixel, by an output that it reads back. The second instance reads a chosen
// word at one pixel.
// build: --target-env vulkan1.2 -g
// build uncut: --target-env vulkan1.2 -g -DUNCUT
layout(set = 0, binding = 0) readonly buffer Input { uint words[]; } paints;
layout(push_constant) uniform Push { layout(offset = 4) uint word; uint pixel; };
layout(location = 0) flat in uint value;
layout(location = 1) flat in uint instance;
layout(location = 0) out vec4 colour;

void main()
{
    uint here = uint(gl_FragCoord.y) * 4 + uint(gl_FragCoord.x);
    colour.a = (here + instance) % 3 == 0 ? 0.0 : 1.0;
#ifndef UNCUT
    if (colour.a < 0.5)
        discard;
#endif
    uint paint = paints.words[here == pixel && instance == 1 ? word : 2];
    colour.rgb = vec3(value, paint, 1 + 8 * instance) / 255;
}
