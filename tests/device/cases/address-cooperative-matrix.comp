// A cooperative matrix loaded through an address must lie in one live buffer from its first row to
// its last.
// build: --target-env vulkan1.3
#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 8) in;
layout(set = 0, binding = 0) buffer Dst { int v[]; } dst;
layout(buffer_reference, buffer_reference_align = 16) buffer Src { int v[]; };
layout(push_constant) uniform Args { Src src; uint from; uint stride; } args;

void main() {
    coopmat<int, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> tile;
    coopMatLoad(tile, args.src.v, args.from, args.stride, gl_CooperativeMatrixLayoutRowMajor);
    coopMatStore(tile, dst.v, 0u, 8u, gl_CooperativeMatrixLayoutRowMajor);
}
