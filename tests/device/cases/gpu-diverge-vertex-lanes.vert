// A shuffle in a vertex shader. The lanes beyond the draw's one vertex are not active.
// build: --target-env vulkan1.1 -g
#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { uint mask; } args;

void main() {
    uint partner = subgroupShuffleXor(uint(gl_VertexIndex) + 5u, args.mask);
    dst.v[0] = partner;
    gl_Position = vec4(0.0);
    gl_PointSize = 1.0;
}
