#include "inspector.h"

static const uint32_t code[] = {
#include "meta/inspect.inc"
};

bool inspector_create(struct inspector *inspector, const struct gpu *gpu)
{
    const VkShaderModuleCreateInfo module = { .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                              .codeSize = sizeof(code),
                                              .pCode = code };
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = { .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                   .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                   .pName = "main" },
        .layout = gpu->push_layout,
    };
    if (gpu->next.CreateShaderModule(gpu->handle, &module, NULL, &info.stage.module) < 0)
        return false;
    const VkPipelineCreateFlags2CreateInfo flags = {
        VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, NULL, PIPELINE_CREATE_DESCRIPTOR_HEAP
    };
    VkComputePipelineCreateInfo with_heaps = info;
    with_heaps.pNext = &flags;
    with_heaps.layout = VK_NULL_HANDLE;
    if (!gpu->heaps.are_enabled ||
        gpu->next.CreateComputePipelines(gpu->handle, VK_NULL_HANDLE, 1, &with_heaps, NULL,
                                         &inspector->heap_pipeline) == VK_SUCCESS)
        gpu->next.CreateComputePipelines(gpu->handle, VK_NULL_HANDLE, 1, &info, NULL,
                                         &inspector->pipeline);
    gpu->next.DestroyShaderModule(gpu->handle, info.stage.module, NULL);
    return inspector->pipeline;
}

void inspector_destroy(const struct inspector *inspector, const struct gpu *gpu)
{
    if (inspector->pipeline)
        gpu->next.DestroyPipeline(gpu->handle, inspector->pipeline, NULL);
    if (inspector->heap_pipeline)
        gpu->next.DestroyPipeline(gpu->handle, inspector->heap_pipeline, NULL);
}

/* The first barrier stands in for the program's own, which may be a render pass's and so come
 * later. The second lets any of the program's later barriers wait for these reads too. */
void inspector_dispatch(const struct gpu *gpu, VkCommandBuffer commands, VkBuffer buffer,
                        VkDeviceSize list)
{
    const VkPipelineStageFlags own = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                               all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    gpu_record_barrier(gpu, commands, all, VK_ACCESS_MEMORY_WRITE_BIT, own,
                       VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
    gpu->next.CmdDispatchIndirect(commands, buffer, list);
    gpu_record_barrier(gpu, commands, own, VK_ACCESS_SHADER_WRITE_BIT, all,
                       VK_ACCESS_INDIRECT_COMMAND_READ_BIT);
}
