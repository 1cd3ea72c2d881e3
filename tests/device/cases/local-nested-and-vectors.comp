// Each index of a path has its own limit, though the whole stays inside the variable. Matrices and
// vectors count too, in memory or as values, and so does an array that a callee is handed.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { int row; int cell; int column; int part; int at; } args;
struct Row { uint cells[2]; };

void put(inout uint words[3], int at) {
    words[at] = 9u;
}

void main() {
    Row rows[3] = Row[](Row(uint[](1u, 2u)), Row(uint[](3u, 4u)), Row(uint[](5u, 6u)));
    mat2x3 m = mat2x3(1.0, 2.0, 3.0, 4.0, 5.0, 6.0);
    uint words[3] = uint[](1u, 1u, 1u);
    put(words, args.at);
    dst.v[0] = rows[args.row].cells[args.cell];
    dst.v[1] = uint(m[args.column][args.part]);
    dst.v[2] = (uvec3(7u, 8u, 9u) + gl_GlobalInvocationID)[args.part];
    dst.v[3] = words[0] + words[1] + words[2];
}
