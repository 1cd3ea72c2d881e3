// Each of two indices times its stride fits in 32 bits, or wraps by itself; neither sum may land
// inside the buffer.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
struct Row { uint cells[4]; };
layout(set = 0, binding = 1) readonly buffer Src { Row rows[]; } src;
layout(push_constant) uniform Args { uint row; uint cell; } args;

void main() {
    dst.v[0] = src.rows[args.row].cells[args.cell];
}
