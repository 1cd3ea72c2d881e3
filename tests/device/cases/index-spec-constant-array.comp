// The length of a descriptor array is an expression of a specialization constant, so the default in
// the module is not the length at run time. A cached result must be right for both lengths.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(constant_id = 0) const uint LAST = 1u;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint value; } src[LAST + 1u];
layout(push_constant) uniform Args { uint i; } args;

void main() {
    dst.v[0] = src[args.i].value;
}
