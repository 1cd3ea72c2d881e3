/* Builds a scene's pipeline and runs it once. */
#include <stdlib.h>

#include "tests/device/harness/binding_model.h"

#define MAX_CONSTANTS 16

struct specialization {
    VkSpecializationInfo info;
    VkSpecializationMapEntry entries[MAX_CONSTANTS];
    uint32_t values[MAX_CONSTANTS];
};

static void read_constants(const struct scene *scene, struct specialization *out)
{
    json_t *constants = json_object_get(scene->spec, "constants");
    uint32_t count = 0;
    for (void *at = json_object_iter(constants); at; at = json_object_iter_next(constants, at)) {
        if (count == MAX_CONSTANTS)
            test_fail("too many constants");
        const char *id = json_object_iter_key(at);
        out->entries[count] =
            (VkSpecializationMapEntry){ (uint32_t)strtoul(id, NULL, 10), 4 * count, 4 };
        out->values[count++] = spec_number(constants, id, 0);
    }
    out->info = (VkSpecializationInfo){ count, out->entries, 4 * (size_t)count, out->values };
}

static VkShaderModule create_module(struct gpu *gpu, const struct stage *stage)
{
    const struct spvd_result *result = stage->result;
    return gpu_stage(gpu, stage->kind, result ? spvd_result_code(result) : stage->code,
                     result ? spvd_result_code_size(result) : stage->code_size)
        .module;
}

static void dispatch(struct scene *scene, const VkPipelineShaderStageCreateInfo *stage,
                     VkCommandBuffer commands)
{
    VkComputePipelineCreateInfo info = { VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
                                         .pNext = scene->model->pipeline_chain,
                                         .flags = scene->model->pipeline_flags, .stage = *stage,
                                         .layout = scene->pipeline_layout };
    VkPipeline pipeline = gpu_compute_pipeline(scene->gpu, &info);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    scene_bind(scene, commands, VK_PIPELINE_BIND_POINT_COMPUTE);
    vkCmdDispatch(commands, scene_groups(scene, 0), scene_groups(scene, 1), scene_groups(scene, 2));
}

bool scene_execute(struct scene *scene)
{
    /* A comes first, since other resources hold its address. */
    const json_t *resources = json_object_get(scene->spec, "resources");
    if (json_object_get(resources, "A"))
        scene_add_buffer(scene, "A", json_object_get(resources, "A"));
    if (json_object_get(resources, "target"))
        scene_add_image(scene, "target", json_object_get(resources, "target"),
                        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    scene_create_descriptors(scene);

    struct specialization constants;
    read_constants(scene, &constants);
    if (scene->proves && !scene_leave_out_proved(scene, &constants.info))
        return false;
    VkPipelineShaderStageCreateInfo stages[MAX_STAGES] = { 0 };
    for (uint32_t i = 0; i < scene->stage_count; i++) {
        stages[i] = (VkPipelineShaderStageCreateInfo){
            VK_TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
            .pNext = scene->stage_chain,
            .stage = scene->stages[i].kind,
            .module = create_module(scene->gpu, &scene->stages[i]),
            .pName = spec_string(scene->spec, "entry", "main"),
            .pSpecializationInfo = &constants.info,
        };
    }

    VkCommandBuffer commands = gpu_begin(scene->gpu);
    scene_upload_images(scene, commands);
    if (scene->stage_mask & VK_SHADER_STAGE_COMPUTE_BIT)
        dispatch(scene, stages, commands);
    else if (scene->stage_mask & VK_SHADER_STAGE_RAYGEN_BIT_KHR)
        scene_trace(scene, stages, commands);
    else
        scene_draw(scene, stages, commands);
    scene_download_images(scene, commands);
    gpu_submit_and_wait(scene->gpu, commands);
    scene_drain(scene);
    return true;
}

void scene_release(struct scene *scene)
{
    gpu_release(scene->gpu);
    for (uint32_t set = 0; set < MAX_SETS; set++)
        spvd_set_destroy(scene->states[set]);
    spvd_catalogue_destroy(scene->catalogue);
    free(scene->stage_chain);
    json_decref(scene->reports);
    scene_free_stages(scene);
}
