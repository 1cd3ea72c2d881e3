// Two variables of different image types share one set and binding. Accesses through both must land
// in the same per-binding record, and neither variable may hide the other.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) uniform texture2D levels[];
layout(set = 0, binding = 1) uniform utexture2D counts[];
layout(push_constant) uniform Args { uint f; uint u; } args;

void main() {
    dst.v[0] = uint(texelFetch(levels[args.f], ivec2(0), 0).r);
    dst.v[1] = texelFetch(counts[args.u], ivec2(0), 0).r;
}
