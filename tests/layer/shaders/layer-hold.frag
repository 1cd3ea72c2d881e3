#version 450
// build: --target-env vulkan1.1 -g
#extension GL_GOOGLE_include_directive : require
#include "layer-hold.glsl"

void main()
{
    hold();
}
