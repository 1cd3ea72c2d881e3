// In a row-major matrix a column is scattered over the rows, and column and row swap their strides.
// Column-major arithmetic gives both false and missed reports here.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { float v[]; } dst;
layout(set = 0, binding = 1, std430, row_major) readonly buffer Src { mat4x3 m[]; } src;
layout(push_constant) uniform Args { uint column; uint c; uint r; } args;

void main() {
    vec3 whole = src.m[1][args.column];
    dst.v[0] = whole.x;
    dst.v[1] = whole.y;
    dst.v[2] = whole.z;
    dst.v[3] = src.m[1][args.c][args.r];
}
