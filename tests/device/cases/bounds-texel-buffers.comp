// Uniform and storage texel buffers are limited in texels by their view, and their coordinate is
// signed. The fetch reaches its image through OpImage.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0, r32ui) uniform writeonly uimageBuffer dst;
layout(set = 0, binding = 1) uniform usamplerBuffer src;
layout(push_constant) uniform Args { int r; int w; } args;

void main() {
    imageStore(dst, args.w, texelFetch(src, args.r) + 1u);
}
