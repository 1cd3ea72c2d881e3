/* Shader modules, each kind of pipeline, and shader objects. */
#include "client/layer/shaders/pipelines.h"

#include "client/layer/shaders/checked_variants.h"
#include "client/layer/shaders/shader_objects.h"
#include "client/layer/vk/chain.h"
#include "handles.h"

#include <string.h>

VkResult hook_CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkShaderModule *out)
{
    (void)allocator; /* see pins.h */
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.CreateShaderModule(handle, info, NULL, out);
    struct module *module = result == VK_SUCCESS
                                ? object_new(OBJECT_MODULE, sizeof(*module) + info->codeSize, NULL)
                                : NULL;
    if (module) {
        module->size = info->codeSize;
        memcpy(module->code, info->pCode, info->codeSize);
        state_add(&device->state, module, KEY(*out));
    }
    return result;
}

static struct pipeline_parts open_compute(struct spvd_arena *arena, void *copy)
{
    (void)arena;
    VkComputePipelineCreateInfo *info = copy;
    return (struct pipeline_parts){ info->pNext, info->flags, info->layout, .stages = &info->stage,
                                    .stage_count = 1 };
}

static VkResult create_compute(const struct pipeline_call *call, const void *infos)
{
    return call->gpu->next.CreateComputePipelines(call->gpu->handle, call->cache, call->count,
                                                  infos, call->allocator, call->out);
}

VkResult hook_CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                     const VkComputePipelineCreateInfo *infos,
                                     const VkAllocationCallbacks *allocator, VkPipeline *out)
{
    struct device *device = device_of(handle);
    return pipelines_create_in_time(&(struct pipeline_call){
        &device->instrumenter, &device->gpu, cache, count, infos, sizeof(*infos),
        offsetof(VkComputePipelineCreateInfo, basePipelineIndex), allocator, out, open_compute,
        create_compute, .point = POINT_COMPUTE });
}

static struct pipeline_parts open_graphics(struct spvd_arena *arena, void *copy)
{
    VkGraphicsPipelineCreateInfo *info = copy;
    const VkGraphicsPipelineLibraryCreateInfoEXT *library =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    struct pipeline_parts parts = {
        .chain = info->pNext,
        .flags = info->flags,
        .layout = info->layout,
        .libraries = chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR),
    };
    bool links = parts.libraries && parts.libraries->libraryCount > 0;
    bool is_whole = !links && !(pipeline_flags(&parts) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR);
    parts.own_parts = library ? library->flags : is_whole ? ~0U : 0;
    if (parts.own_parts & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                           VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT))
        parts.stage_count = info->stageCount;
    parts.stages = copy_array(arena, info->pStages, parts.stage_count, 0, sizeof(*parts.stages));
    if (parts.stage_count > 0)
        info->pStages = parts.stages;
    return parts;
}

static VkResult create_graphics(const struct pipeline_call *call, const void *infos)
{
    return call->gpu->next.CreateGraphicsPipelines(call->gpu->handle, call->cache, call->count,
                                                   infos, call->allocator, call->out);
}

VkResult hook_CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                      const VkGraphicsPipelineCreateInfo *infos,
                                      const VkAllocationCallbacks *allocator, VkPipeline *out)
{
    struct device *device = device_of(handle);
    return pipelines_create_in_time(&(struct pipeline_call){
        &device->instrumenter, &device->gpu, cache, count, infos, sizeof(*infos),
        offsetof(VkGraphicsPipelineCreateInfo, basePipelineIndex), allocator, out, open_graphics,
        create_graphics, POINT_GRAPHICS, NULL });
}

static struct pipeline_parts open_ray_tracing(struct spvd_arena *arena, void *copy)
{
    VkRayTracingPipelineCreateInfoKHR *info = copy;
    VkPipelineShaderStageCreateInfo *stages =
        copy_array(arena, info->pStages, info->stageCount, 0, sizeof(*stages));
    info->pStages = stages;
    return (struct pipeline_parts){
        info->pNext,        info->flags, info->layout,
        info->pLibraryInfo, stages,      .stage_count = info->stageCount,
    };
}

static VkResult create_ray_tracing(const struct pipeline_call *call, const void *infos)
{
    return call->gpu->next.CreateRayTracingPipelinesKHR(call->gpu->handle, VK_NULL_HANDLE,
                                                        call->cache, call->count, infos,
                                                        call->allocator, call->out);
}

/* Never deferred, which a driver is always free to choose: the copies end with this call. */
VkResult hook_CreateRayTracingPipelinesKHR(VkDevice handle, VkDeferredOperationKHR operation,
                                           VkPipelineCache cache, uint32_t count,
                                           const VkRayTracingPipelineCreateInfoKHR *infos,
                                           const VkAllocationCallbacks *allocator, VkPipeline *out)
{
    struct device *device = device_of(handle);
    VkResult result = pipelines_create(&(struct pipeline_call){
        &device->instrumenter, &device->gpu, cache, count, infos, sizeof(*infos),
        offsetof(VkRayTracingPipelineCreateInfoKHR, basePipelineIndex), allocator, out,
        open_ray_tracing, create_ray_tracing, .point = POINT_RAY_TRACING });
    return operation && result == VK_SUCCESS ? VK_OPERATION_NOT_DEFERRED_KHR : result;
}

VkResult hook_CreateRayTracingPipelinesNV(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                          const VkRayTracingPipelineCreateInfoNV *infos,
                                          const VkAllocationCallbacks *allocator, VkPipeline *out)
{
    struct device *device = device_of(handle);
    for (uint32_t i = 0; i < count; i++)
        pipeline_count_stages(&device->instrumenter, infos[i].stageCount, infos[i].pStages,
                              "its pipeline is of VK_NV_ray_tracing");
    return device->gpu.next.CreateRayTracingPipelinesNV(handle, cache, count, infos, allocator,
                                                        out);
}

VkResult hook_CreateExecutionGraphPipelinesAMDX(VkDevice handle, VkPipelineCache cache,
                                                uint32_t count,
                                                const struct execution_graph_info *infos,
                                                const VkAllocationCallbacks *allocator,
                                                VkPipeline *out)
{
    struct device *device = device_of(handle);
    for (uint32_t i = 0; i < count; i++)
        pipeline_count_stages(&device->instrumenter, infos[i].stage_count, infos[i].stages,
                              IS_GRAPH_NODE);
    return device->gpu.next.CreateExecutionGraphPipelinesAMDX(handle, cache, count, infos,
                                                              allocator, out);
}

VkResult hook_CreateShadersEXT(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT *infos,
                               const VkAllocationCallbacks *allocator, VkShaderEXT *out)
{
    return shader_objects_create(&device_of(handle)->instrumenter, count, infos, allocator, out);
}

VkResult hook_GetShaderBinaryDataEXT(VkDevice handle, VkShaderEXT shader, size_t *size, void *out)
{
    return shader_object_get_binary(&device_of(handle)->state, shader, size, out);
}
