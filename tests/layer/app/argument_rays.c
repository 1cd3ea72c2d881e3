/* The steps of `arguments` that trace a ray. The results are the rays, and those that met a box. */
#include "argument_parts.h"

#define COMPUTE VK_PIPELINE_BIND_POINT_COMPUTE
#define STRUCTURE VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR

/* The number is that of the structure which a new set gets. */
static void aim(struct arguments *arguments)
{
    struct app *app = arguments->stream.app;
    arguments->scene_layout = make_set_layout(app, SHAPE(STRUCTURE, 1));
    arguments->scene = make_set(app, arguments->scene_layout, SHAPE(STRUCTURE, 1));
    const VkWriteDescriptorSetAccelerationStructureKHR structure = {
        VK_TYPE(WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR), NULL, 1,
        &arguments->builds.numbered[arguments->stream.n[0]]
    };
    const VkWriteDescriptorSet write = { VK_TYPE(WRITE_DESCRIPTOR_SET), &structure,
                                         arguments->scene, .descriptorCount = 1,
                                         .descriptorType = STRUCTURE };
    vkUpdateDescriptorSets(app->gpu.device, 1, &write, 0, NULL);
}

static void trace(const struct arguments *arguments)
{
    struct app *app = arguments->stream.app;
    VkCommandBuffer commands = arguments->stream.commands;
    const VkDescriptorSetLayout layouts[] = { app->results_layout, arguments->scene_layout };
    const VkDescriptorSet sets[] = { app->results_set, arguments->scene };
    const VkComputePipelineCreateInfo info = {
        VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .stage = gpu_read_stage(&app->gpu, VK_SHADER_STAGE_COMPUTE_BIT, "layer-rays.comp"),
        .layout = gpu_pipeline_layout(&app->gpu, 2, layouts, 0, NULL),
    };
    vkCmdBindPipeline(commands, COMPUTE, gpu_compute_pipeline(&app->gpu, &info));
    vkCmdBindDescriptorSets(commands, COMPUTE, info.layout, 0, 2, sets, 0, NULL);
    vkCmdDispatch(commands, 1, 1, 1);
}

bool record_ray(struct arguments *arguments)
{
    if (is_step(&arguments->stream, "aim"))
        aim(arguments);
    else if (is_step(&arguments->stream, "trace"))
        trace(arguments);
    else
        return false;
    return true;
}
