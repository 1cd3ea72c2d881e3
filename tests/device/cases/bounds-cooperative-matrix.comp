// A cooperative matrix covers rows a run-time stride apart. The whole subgroup must agree to drop
// it.
// build: --target-env vulkan1.3
#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Dst { int v[]; } dst;
layout(set = 0, binding = 1) buffer Src { int v[]; } src;
layout(push_constant) uniform Args { uint from; uint stride; uint to; } args;

void main() {
    coopmat<int, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> tile;
    coopMatLoad(tile, src.v, args.from, args.stride, gl_CooperativeMatrixLayoutRowMajor);
    coopMatStore(tile, dst.v, args.to, 8u, gl_CooperativeMatrixLayoutRowMajor);
}
