// A cooperative matrix must fit the shared array that it is stored to or loaded from.
// build: --target-env vulkan1.3
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Dst { int v[]; } dst;
layout(push_constant) uniform Args { uint to; uint from; uint stride; } args;
shared ivec4 tile[20];

void main() {
    for (uint i = gl_LocalInvocationIndex; i < 20u; i += 8u) tile[i] = ivec4(1);
    barrier();
    coopmat<int, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> m =
        coopmat<int, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>(7);
    coopMatStore(m, tile, args.to, 2u, gl_CooperativeMatrixLayoutRowMajor);
    barrier();
    coopMatLoad(m, tile, args.from, args.stride, gl_CooperativeMatrixLayoutRowMajor);
    coopMatStore(m, dst.v, 0u, 8u, gl_CooperativeMatrixLayoutRowMajor);
}
