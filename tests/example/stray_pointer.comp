#version 450
// Writes through an address that no buffer has, which takes the root's ranges and scratch.
// build: --target-env vulkan1.2
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

layout(set = 0, binding = 0) readonly buffer Score { uint percent; } score;
layout(buffer_reference) buffer Word { uint value; };

void main()
{
    Word(uvec2(score.percent * 16, 1)).value = 1;
}
