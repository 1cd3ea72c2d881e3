// Robust buffer access covers no index past an array of fixed length, and a cooperative matrix only
// with a feature of its own.
// build: --target-env vulkan1.3
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Dst { int v[]; } dst;
layout(set = 0, binding = 1) buffer Src { int first; int v[4]; } src;
layout(push_constant) uniform Args { uint i; uint to; } args;

void main() {
    int value = src.v[args.i];
    coopMatStore(coopmat<int, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>(value), dst.v, args.to,
                 8u, gl_CooperativeMatrixLayoutRowMajor);
}
