// A driver may call the function for one element in several invocations, so its
// store is counted as unchecked.
// build: --target-env vulkan1.3
#version 460
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_NV_cooperative_matrix2 : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Dst { float v[]; } dst;

float keep(const in uint row, const in uint column, const in float x) {
    dst.v[8u * row + column] = x;
    return x;
}

void main() {
    coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> m =
        coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>(1.0);
    coopMatPerElementNV(m, m, keep);
}
