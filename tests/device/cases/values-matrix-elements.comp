// Bad values go into the function of a per-element operation, and come out of it.
// build: --target-env vulkan1.3 -g
#version 460
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_NV_cooperative_matrix2 : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Dst { float v[]; } dst;
layout(push_constant) uniform Args { float divisor; uint kept_rows; uint sets_bias; } args;
#define Matrix coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>

float divide(const uint row, const uint column, const float element, const float bias) {
    return element / (row == 5u ? args.divisor : 1.0) + bias;
}
float crop(const uint row, const uint column, const float element) {
    return row < args.kept_rows ? element : 3.0;
}

void main() {
    float bias;
    if (args.sets_bias != 0u) bias = 1.0;
    Matrix divided, cropped;
    coopMatPerElementNV(divided, Matrix(2.0), divide, bias);
    coopMatPerElementNV(cropped, divided, crop);
    coopMatStore(cropped, dst.v, 0u, 8u, gl_CooperativeMatrixLayoutRowMajor);
}
