// Rows of 32 bytes need their start and their stride on 16. The load that is not does not run.
// build: --target-env vulkan1.3 -g
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Dst { int v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { int v[]; } src;
layout(push_constant) uniform Args { uint from, stride; } args;

void main() {
    coopmat<int, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> m;
    coopMatLoad(m, src.v, args.from, args.stride, gl_CooperativeMatrixLayoutRowMajor);
    coopMatStore(m, dst.v, 0u, 8u, gl_CooperativeMatrixLayoutRowMajor);
}
