// Each invocation picks its own element. One read stands between a sampled image and its use, which
// must stay in one block. Sampled images and uniform blocks keep their dynamic indices.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 4) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) buffer Bin { uint count; float u; } bins[2];
layout(set = 0, binding = 2) uniform utexture2D textures[2];
layout(set = 0, binding = 3) uniform sampler nearest;
layout(set = 0, binding = 4) uniform Bias { uint v; } biases[2];
layout(push_constant) uniform Args { uint i; uint mask; } args;

void main() {
    uint mine = gl_LocalInvocationIndex & args.mask;
    atomicAdd(bins[nonuniformEXT(mine)].count, biases[args.i].v);
    dst.v[gl_LocalInvocationIndex] = textureLod(usampler2D(textures[args.i], nearest),
                                                vec2(bins[nonuniformEXT(mine)].u, 0.5), 0.0).r;
}
