// Under the Vulkan memory model, loads and stores carry more operands than Aligned and the atomic
// carries none. The module lacks device scope, so added atomics cannot simply use it.
// build: --target-env vulkan1.2
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Cells { queuefamilycoherent uint v[]; };
layout(set = 0, binding = 0) buffer Dst { uint v[]; } dst;
layout(push_constant) uniform Args { Cells cells; uint r; uint w; uint k; } args;

void main() {
    Cells cells = args.cells;
    cells.v[args.w] = cells.v[args.r] + 10u;
    dst.v[0] = atomicAdd(cells.v[args.k], 5u, gl_ScopeQueueFamily, 0, gl_SemanticsRelaxed);
}
