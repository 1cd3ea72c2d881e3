// An index that is a specialization constant, a length that is one, and a length that only the
// layout gives.
// build: --target-env vulkan1.2
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 1) in;
layout(constant_id = 0) const int WHICH = 0;
layout(constant_id = 1) const int LENGTH = 1;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) buffer Fixed { uint v; } fixed_[2];
layout(set = 0, binding = 2) buffer Special { uint v; } special[LENGTH];
layout(set = 0, binding = 3) buffer Open { uint v; } open[];
layout(push_constant) uniform Args { uint i; } args;

void main() {
    dst.v[0] = fixed_[WHICH].v;
    dst.v[1] = special[args.i].v++;
    dst.v[2] = open[args.i].v++;
}
