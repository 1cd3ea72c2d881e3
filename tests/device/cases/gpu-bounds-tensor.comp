// Each workgroup decodes its share of a tensor's rows, as a quantised matrix product does, and
// stores it through a clamped tensor. A block is two words: a base, and a step for each element.
// build: --target-env vulkan1.3
// build optimised: -Os --target-env vulkan1.3
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_NV_cooperative_matrix2 : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 128) in;
layout(set = 0, binding = 0) buffer Src { uint v[]; } src;
layout(set = 0, binding = 1) buffer Dst { float v[]; } dst;
layout(buffer_reference, buffer_reference_align = 4) buffer Block { uint base, step; };
layout(push_constant) uniform Args { uint first, rows; } args;
#define Matrix(type) coopmat<type, gl_ScopeWorkgroup, 64, 64, gl_MatrixUseAccumulator>

float16_t decode(const in Block block, const in uint at[2], const in uint inside[2]) {
    return float16_t(block.base + block.step * inside[1]);
}

void main() {
    const uint row = 64u * gl_WorkGroupID.x;
    tensorLayoutNV<2> from = setTensorLayoutBlockSizeNV(createTensorLayoutNV(2), 1u, 32u);
    from = setTensorLayoutDimensionNV(from, 128u, 64u);
    Matrix(float16_t) m = Matrix(float16_t)(0.0);
    coopMatLoadTensorNV(m, src.v, args.first, sliceTensorLayoutNV(from, row, 64u, 0u, 64u), decode);
    tensorLayoutNV<2, gl_CooperativeMatrixClampModeConstantNV> to =
        createTensorLayoutNV(2, gl_CooperativeMatrixClampModeConstantNV);
    to = setTensorLayoutDimensionNV(to, args.rows, 64u);
    Matrix(float) wide = Matrix(float)(m);
    coopMatStoreTensorNV(wide, dst.v, 0u, sliceTensorLayoutNV(to, row, 64u, 0u, 64u));
}
