// The last workgroup to finish adds up what the others have left. So does the last invocation of each.
// build: --target-env vulkan1.1 -g
// build model: --target-env vulkan1.2 -g -DMODEL
#version 450
#extension GL_KHR_memory_scope_semantics : require
#ifdef MODEL
#pragma use_vulkan_memory_model
#endif
layout(local_size_x = 16) in;
layout(set = 0, binding = 0) coherent buffer Sums { uint arrived; uint total; uint partial[]; };
layout(push_constant) uniform Args { uint mode; } args;
shared uint own[16], done;
shared uint is_last;

uint count_in() {
#ifdef MODEL
    return atomicAdd(arrived, 1u, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
#else
    memoryBarrierBuffer();
    uint before = atomicAdd(arrived, 1u);
    memoryBarrierBuffer();
    return before;
#endif
}

void main() {
    uint i = gl_LocalInvocationIndex, sum = 0u;
    if (i == 0u) done = 0u;
    barrier();
    if (args.mode != 2u) own[i] = i;
    uint place = atomicAdd(done, 1u, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
    if (args.mode == 2u) own[i] = i;
    if (place == 15u) {
        for (uint k = 0u; k < 16u; k++) sum += own[k];
        if (args.mode != 1u) partial[gl_WorkGroupID.x] = sum;
        is_last = uint(count_in() == 3u);
        if (args.mode == 1u) partial[gl_WorkGroupID.x] = sum;
    }
    groupMemoryBarrier();
    barrier();
    if (is_last != 0u && i < 4u) atomicAdd(total, partial[i], gl_ScopeDevice, 0, 0);
}
