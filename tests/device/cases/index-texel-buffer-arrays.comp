// Arrays of texel buffers have both an index and a limit of their own for each element.
// build: --target-env vulkan1.2
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) uniform usamplerBuffer reads[2];
layout(set = 0, binding = 2, r32ui) uniform uimageBuffer writes[2];
layout(push_constant) uniform Args { uint i; int at; } args;

void main() {
    dst.v[0] = texelFetch(reads[args.i], args.at).r;
    dst.v[1] = imageLoad(writes[args.i], args.at).r;
    imageStore(writes[args.i], args.at, uvec4(50u));
    dst.v[2] = imageAtomicAdd(writes[args.i], args.at, 5u);
}
