// Shows that the ray missed.
// build: --target-env vulkan1.2
#version 460
#extension GL_EXT_ray_tracing : require
layout(location = 0) rayPayloadInEXT uint payload;

void main() {
    payload = 9u;
}
