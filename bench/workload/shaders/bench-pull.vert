#version 460
// build: --target-env vulkan1.2
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_buffer_reference : require
#define PULL
#include "mesh-vertex.glsl"
