// Only matrix instructions call these functions. They use the push constants that the root joins.
// A NaN is not followed through the reduction, which is the one unchecked place.
// build: --target-env vulkan1.3
#version 460
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_NV_cooperative_matrix2 : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Dst { float v[]; } dst;
layout(set = 0, binding = 1) readonly buffer Src { float v[]; } src;
layout(push_constant) uniform Args { uint each; uint combine; } args;

float add(const in uint row, const in uint column, const in float x) { return x + src.v[args.each]; }
float most(const in float a, const in float b) { return max(max(a, b), src.v[args.combine]); }

void main() {
    coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> m =
        coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>(1.0), sums, reduced;
    coopMatPerElementNV(sums, m, add);
    coopMatReduceNV(reduced, sums, gl_CooperativeMatrixReduceRowNV, most);
    coopMatStore(reduced, dst.v, 0u, 8u, gl_CooperativeMatrixLayoutRowMajor);
}
