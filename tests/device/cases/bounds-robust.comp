// Where the device is robust an access is reported and left as written, so a half-bound vector
// keeps its good half. Other kinds of resource are still guarded.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uvec4 v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uvec4 v[]; } src;
layout(set = 0, binding = 2) uniform Table { uvec4 v[2]; } table;
layout(set = 0, binding = 3) uniform usamplerBuffer texels;
layout(push_constant) uniform Args { uint i; } args;

void main() {
    dst.v[0] = src.v[args.i];
    dst.v[1] = table.v[args.i];
    dst.v[2] = texelFetch(texels, int(args.i));
}
