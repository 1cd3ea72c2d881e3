// A workgroup's matrix is followed whole, though other subgroups hold the inputs of each part.
// build: --target-env vulkan1.3 -g
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_NV_cooperative_matrix2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 128) in;
layout(set = 0, binding = 0) buffer Src { float16_t v[]; } src;
layout(set = 0, binding = 1) buffer Dst { float v[]; } dst;
layout(push_constant) uniform Args { float scale; float b; uint rows; } args;
#define Matrix(type, use) coopmat<type, gl_ScopeWorkgroup, 64, 64, gl_MatrixUse##use>

void main() {
    Matrix(float16_t, A) a;
    coopMatLoad(a, src.v, 0u, 64u, gl_CooperativeMatrixLayoutRowMajor);
    a = a * float16_t(args.scale);
    Matrix(float16_t, Accumulator) sum = Matrix(float16_t, Accumulator)(0.0);
    sum = coopMatMulAdd(a, Matrix(float16_t, B)(args.b), sum);
    tensorLayoutNV<2, gl_CooperativeMatrixClampModeConstantNV> tensor =
        createTensorLayoutNV(2, gl_CooperativeMatrixClampModeConstantNV);
    tensor = sliceTensorLayoutNV(setTensorLayoutDimensionNV(tensor, args.rows, 64u), 0u, 64u, 0u, 64u);
    Matrix(float, Accumulator) wide = Matrix(float, Accumulator)(sum);
    coopMatStoreTensorNV(wide, dst.v, 0u, tensor);
}
