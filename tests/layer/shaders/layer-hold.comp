#version 450
// build: --target-env vulkan1.1 -g
#extension GL_GOOGLE_include_directive : require
#include "layer-hold.glsl"

layout(local_size_x = 64) in;

void main()
{
    hold();
}
