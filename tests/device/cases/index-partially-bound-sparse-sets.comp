// An unsized, partly written descriptor array whose real length is chosen at allocation, behind two
// empty sets and at a large binding number.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 3, binding = 900) readonly buffer Src { uint value; } src[];
layout(push_constant) uniform Args { uint i; } args;

void main() {
    dst.v[0] = src[args.i].value;
}
