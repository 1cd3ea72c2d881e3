// Descriptors outside any array have no index to check and no neighbour to fall back on, but can
// still be dead.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) uniform usampler2D combined;
layout(set = 0, binding = 2) uniform utexture2D picture;
layout(set = 0, binding = 3) uniform sampler nearest;
layout(set = 0, binding = 4, r32ui) uniform uimage2D canvas;
layout(set = 0, binding = 5) uniform usamplerBuffer texels;
layout(set = 0, binding = 6) uniform Block { uint value; } block;

void main() {
    dst.v[0] = textureLod(combined, vec2(0.5), 0.0).r;
    dst.v[1] = textureLod(usampler2D(picture, nearest), vec2(0.5), 0.0).r;
    imageStore(canvas, ivec2(0), uvec4(44u));
    dst.v[2] = texelFetch(texels, 0).r;
    dst.v[3] = block.value;
}
