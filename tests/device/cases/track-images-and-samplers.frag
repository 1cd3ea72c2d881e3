// One sample uses two descriptors, and every pixel of a fragment shader races to mark them.
// build: --target-env vulkan1.1
#version 450
layout(set = 0, binding = 0) uniform utexture2D pictures[3];
layout(set = 0, binding = 1) uniform sampler filters[2];
layout(set = 0, binding = 2) uniform usampler2D spare;
layout(location = 0) out uint colour;
layout(push_constant) uniform Args { uint t; uint s; } args;

void main() {
    colour = texture(usampler2D(pictures[args.t], filters[args.s]), vec2(0.5)).r;
    if (colour == 99u) colour = texelFetch(spare, ivec2(0), 0).r;
}
