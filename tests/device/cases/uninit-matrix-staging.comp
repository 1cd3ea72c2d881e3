// An undefined matrix is stored in shared memory. One undefined element spoils no other.
// build: --target-env vulkan1.3 -g
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Dst { float v[]; } dst;
layout(push_constant) uniform Args { uint clears; uint spoils_last; } args;
#define Matrix coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>
shared float staged[8 * 8];

void main() {
    Matrix sum;
    float unset;
    if (args.clears != 0u) sum = Matrix(1.0);
    if (args.spoils_last != 0u) sum[sum.length() - 1] = unset;
    coopMatStore(sum * 2.0, staged, 0u, 8u, gl_CooperativeMatrixLayoutRowMajor);
    barrier();
    if (gl_LocalInvocationID.x == 0u) dst.v[0] = staged[0] + 1.0;
}
