/* Ray-tracing pipelines. */
#include <string.h>

#include "tests/device/harness/binding_model.h"

#define HANDLE_SIZE 32

enum group { GROUP_GENERATION, GROUP_MISS, GROUP_HIT, GROUP_CALLABLE, GROUP_COUNT };

static uint32_t stage_index(const struct scene *scene, VkShaderStageFlagBits kind)
{
    for (uint32_t i = 0; i < scene->stage_count; i++)
        if (scene->stages[i].kind == kind)
            return i;
    return VK_SHADER_UNUSED_KHR;
}

/* Returns false for a general group whose shader is absent. */
static bool describe_group(const struct scene *scene, enum group group,
                           VkRayTracingShaderGroupCreateInfoKHR *out)
{
    static const VkShaderStageFlagBits general_stages[GROUP_COUNT] = {
        [GROUP_GENERATION] = VK_SHADER_STAGE_RAYGEN_BIT_KHR,
        [GROUP_MISS] = VK_SHADER_STAGE_MISS_BIT_KHR,
        [GROUP_CALLABLE] = VK_SHADER_STAGE_CALLABLE_BIT_KHR,
    };
    *out = (VkRayTracingShaderGroupCreateInfoKHR){
        VK_TYPE(RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR),
        .generalShader = stage_index(scene, general_stages[group]),
        .closestHitShader = VK_SHADER_UNUSED_KHR,
        .anyHitShader = VK_SHADER_UNUSED_KHR,
        .intersectionShader = VK_SHADER_UNUSED_KHR,
    };
    if (group != GROUP_HIT)
        return out->generalShader != VK_SHADER_UNUSED_KHR;
    out->closestHitShader = stage_index(scene, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR);
    out->anyHitShader = stage_index(scene, VK_SHADER_STAGE_ANY_HIT_BIT_KHR);
    out->intersectionShader = stage_index(scene, VK_SHADER_STAGE_INTERSECTION_BIT_KHR);
    out->type = out->intersectionShader == VK_SHADER_UNUSED_KHR
                    ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                    : VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR;
    return true;
}

void scene_trace(struct scene *scene, const VkPipelineShaderStageCreateInfo *stages,
                 VkCommandBuffer commands)
{
    struct gpu *gpu = scene->gpu;
    PFN_vkCreateRayTracingPipelinesKHR create = GPU_FUNCTION(gpu, vkCreateRayTracingPipelinesKHR);
    PFN_vkGetRayTracingShaderGroupHandlesKHR get_handles =
        GPU_FUNCTION(gpu, vkGetRayTracingShaderGroupHandlesKHR);
    PFN_vkCmdTraceRaysKHR trace = GPU_FUNCTION(gpu, vkCmdTraceRaysKHR);

    VkRayTracingShaderGroupCreateInfoKHR groups[GROUP_COUNT];
    enum group kinds[GROUP_COUNT];
    uint32_t count = 0;
    for (enum group kind = 0; kind < GROUP_COUNT; kind++)
        if (describe_group(scene, kind, &groups[count]))
            kinds[count++] = kind;
    VkRayTracingPipelineCreateInfoKHR info = {
        VK_TYPE(RAY_TRACING_PIPELINE_CREATE_INFO_KHR),
        .pNext = scene->model->pipeline_chain,
        .flags = scene->model->pipeline_flags,
        .stageCount = scene->stage_count,
        .pStages = stages,
        .groupCount = count,
        .pGroups = groups,
        .maxPipelineRayRecursionDepth = 1,
        .layout = scene->pipeline_layout,
    };
    VkPipeline pipeline;
    VK_MUST(create(gpu->device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    GPU_OWN(gpu, Pipeline, pipeline);

    VkStridedDeviceAddressRegionKHR tables[GROUP_COUNT] = { 0 };
    for (uint32_t i = 0; i < count; i++) {
        struct gpu_buffer table =
            gpu_buffer(gpu, HANDLE_SIZE, VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR);
        VK_MUST(get_handles(gpu->device, pipeline, i, 1, HANDLE_SIZE, table.bytes));
        tables[kinds[i]] =
            (VkStridedDeviceAddressRegionKHR){ table.address, HANDLE_SIZE, HANDLE_SIZE };
    }
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
    scene_bind(scene, commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR);
    trace(commands, &tables[GROUP_GENERATION], &tables[GROUP_MISS], &tables[GROUP_HIT],
          &tables[GROUP_CALLABLE], scene_groups(scene, 0), scene_groups(scene, 1),
          scene_groups(scene, 2));
}
