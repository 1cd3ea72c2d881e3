// Adds 20 for a hit.
// build: --target-env vulkan1.2
#version 460
#extension GL_EXT_ray_tracing : require
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(location = 0) rayPayloadInEXT uint payload;
layout(push_constant) uniform Args { uint scene; uint generation; uint hit; uint miss; uint any; uint call; uint stop; } args;

void main() {
    payload += src.v[gl_LaunchIDEXT.y == 1u ? args.hit : 1u];
}
