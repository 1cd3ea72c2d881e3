#version 460
// build: --target-env vulkan1.2
#extension GL_GOOGLE_include_directive : require
#define CUTOUT
#include "mesh-fragment.glsl"
