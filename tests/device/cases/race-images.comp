// Texels of layers, slices and a texel buffer. A store outside an image touches none.
// build: --target-env vulkan1.1 -g
#version 450
layout(local_size_x = 2, local_size_y = 2, local_size_z = 2) in;
layout(set = 0, binding = 0, r32ui) uniform uimage2DArray layers;
layout(set = 0, binding = 1, r32ui) uniform uimage3D volume[2];
layout(set = 0, binding = 2, r32ui) uniform uimageBuffer row;
layout(push_constant) uniform Args { ivec4 kept; int shift; uint mode; } args;

void main() {
    ivec3 at = ivec3(gl_LocalInvocationID);
    uint i = gl_LocalInvocationIndex;
    imageStore(layers, at * args.kept.xyz + ivec3(args.shift, 0, 0), uvec4(args.kept.w * i, i, i, i));
    imageStore(volume[0], at, uvec4(i));
    imageStore(volume[1], at, uvec4(i));
    if (args.mode == 1u) i += imageLoad(volume[1], at ^ ivec3(0, 0, 1)).x / 8u;
    imageStore(row, int(args.mode == 2u ? i / 2u : i), uvec4(i));
}
