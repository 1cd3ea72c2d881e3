// Bad values that a cooperative matrix loads from shared memory, and stores there.
// build: --target-env vulkan1.3 -g
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Dst { float v[]; } dst;
layout(push_constant) uniform Args { float a; float b; uint rows; uint column; uint c; } args;
#define Matrix(use) coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUse##use>
shared f16vec2 left[8 * 8];
shared float16_t staged[8 * 8];

void main() {
    uint i = gl_LocalInvocationID.x;
    for (uint k = 0u; k < 8u && i < args.rows; k++) left[8u * i + k] = f16vec2(1.0);
    if (i == 5u && i < args.rows) left[8u * i + args.column] = f16vec2(1.0, args.a);
    barrier();
    Matrix(A) a;
    coopMatLoad(a, left, 4u, 8u, gl_CooperativeMatrixLayoutRowMajor);
    Matrix(Accumulator) sum = Matrix(Accumulator)(unpackFloat2x16(args.c).x);
    sum = coopMatMulAdd(a, Matrix(B)(args.b), sum);
    if (i == 0u && args.rows < 8u) dst.v[0] = float(sum[0]) + 1.0;
    coopMatStore(sum, staged, 0u, 8u, gl_CooperativeMatrixLayoutRowMajor);
    barrier();
    if (i == 0u) dst.v[1] = float(staged[5u * 8u + 7u]);
}
