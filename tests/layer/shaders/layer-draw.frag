#version 450
// Shows the word that it was handed, and one of set 1.
// build: --target-env vulkan1.0 -g
layout(set = 1, binding = 0) readonly buffer Input { uint words[]; } paints;
layout(push_constant) uniform Push { layout(offset = 16) uint word; };
layout(location = 0) flat in uint value;
layout(location = 0) out uvec2 colour;

void main()
{
    colour = uvec2(value, paints.words[word]);
}
