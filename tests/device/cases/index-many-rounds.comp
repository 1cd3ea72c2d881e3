// A loop that changes its buffer each round keeps all of its rounds on lavapipe before 25, which
// gives the loops of a shader 65,535 together.
// build: --target-env vulkan1.1
#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Dst { uint v; } dst;
layout(set = 0, binding = 1) readonly buffer Src { uint v[]; } src[2];
layout(push_constant) uniform Args { uint count; } args;

void main() {
    uint sum = 0u;
    for (uint i = 0u; i < args.count; i++) sum += src[i & 1u].v[0];
    dst.v = sum;
}
