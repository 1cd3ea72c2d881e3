// A counted loop in which the index that steps is a member of a struct, or a component of a vector.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src;
layout(push_constant) uniform Args { uint n; } args;

struct Writer { uint unused; uint at; };

void main() {
    Writer writer = Writer(0u, 1u);
    uvec2 reader = uvec2(0u);
    for (uint i = 0u; i < args.n; i++) dst.v[writer.at++] = src.v[reader.y++];
    dst.v[0] = writer.at;
}
