// Dynamic buffers, an inline uniform block and a mutable binding each have their own place in a
// state block.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(set = 0, binding = 1) uniform Moving { uvec4 v[4]; } moving;
layout(set = 0, binding = 2) uniform Inline { uvec4 v[4]; } embedded;
layout(set = 0, binding = 3) readonly buffer Either { uint v[]; } either;
layout(push_constant) uniform Args { uint i; } args;

void main() {
    dst.v[0] = moving.v[args.i].x;
    dst.v[1] = embedded.v[args.i].y;
    dst.v[2] = either.v[args.i];
}
