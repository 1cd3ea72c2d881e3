// A cooperative matrix is followed whole.
// build: --target-env vulkan1.3 -g
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Dst { float v[]; } dst;
layout(push_constant) uniform Args { float a; float c; float most; } args;
#define Matrix(type, use) coopmat<type, gl_ScopeSubgroup, 8, 8, gl_MatrixUse##use>

void main() {
    Matrix(float16_t, A) a = Matrix(float16_t, A)(args.a);
    Matrix(float16_t, B) b = Matrix(float16_t, B)(2.0);
    Matrix(float16_t, Accumulator) sum = Matrix(float16_t, Accumulator)(unpackFloat2x16(floatBitsToUint(args.c)).x);
    sum = coopMatMulAdd(a, b, sum);
    Matrix(float, Accumulator) wide = Matrix(float, Accumulator)(sum);
    for (int i = 0; args.most > 0.0 && i < wide.length(); i++) wide[i] = min(wide[i], args.most);
    coopMatStore(wide, dst.v, 0u, 8u, gl_CooperativeMatrixLayoutRowMajor);
}
