#include <stdlib.h>

#include "app.h"

struct probe probe_layout(struct app *app, VkShaderStageFlagBits stage,
                          const struct set_shape *shape)
{
    struct probe probe = { app, stage, .set_layout = make_set_layout(app, shape) };
    const VkDescriptorSetLayout sets[] = { app->results_layout, probe.set_layout };
    probe.layout = gpu_pipeline_layout(&app->gpu, 2, sets, 1,
                                       &(VkPushConstantRange){ stage, 0, PROBE_PUSH_SIZE });
    if (!(shape->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR))
        probe.set = make_set(app, probe.set_layout, shape);
    return probe;
}

VkComputePipelineCreateInfo probe_pipeline_info(const struct probe *probe, const char *variant)
{
    char *shader = test_format("layer-probe.comp%s", variant);
    VkComputePipelineCreateInfo info = {
        VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .stage = gpu_read_stage(&probe->app->gpu, VK_SHADER_STAGE_COMPUTE_BIT, shader),
        .layout = probe->layout,
    };
    free(shader);
    return info;
}

void probe_create_pipeline(struct probe *probe, const VkComputePipelineCreateInfo *info)
{
    probe->pipeline = gpu_compute_pipeline(&probe->app->gpu, info);
}

struct probe probe_make(struct app *app, const char *variant, const struct set_shape *shape)
{
    struct probe probe = probe_layout(app, VK_SHADER_STAGE_COMPUTE_BIT, shape);
    VkComputePipelineCreateInfo info = probe_pipeline_info(&probe, variant);
    probe_create_pipeline(&probe, &info);
    GPU_DESTROY(&app->gpu, info.stage.module);
    return probe;
}

void probe_inputs(struct app *app, VkDescriptorBufferInfo inputs[4])
{
    for (uint32_t i = 0; i < 4; i++)
        inputs[i] = (VkDescriptorBufferInfo){
            .buffer = make_buffer(app, INPUT_WORDS, 100 * (i + 1), 0).handle,
            .range = (INPUT_WORDS - i) * sizeof(uint32_t),
        };
}

void probe_fill(const struct probe *probe)
{
    VkDescriptorBufferInfo inputs[4];
    probe_inputs(probe->app, inputs);
    for (uint32_t i = 0; i < 4; i++)
        write_buffer(probe->app, probe->set, STORAGE, i, inputs[i].buffer, inputs[i].range);
}

struct probe probe_usual(struct app *app)
{
    struct probe probe = probe_make(app, "", PROBE_SHAPE);
    probe_fill(&probe);
    probe_bind(&probe);
    return probe;
}

void probe_bind(const struct probe *probe)
{
    VkCommandBuffer commands = probe->app->commands;
    VkPipelineBindPoint point = probe->stage == VK_SHADER_STAGE_COMPUTE_BIT
                                    ? VK_PIPELINE_BIND_POINT_COMPUTE
                                    : VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR;
    if (probe->pipeline)
        vkCmdBindPipeline(commands, point, probe->pipeline);
    const VkDescriptorSet sets[] = { probe->app->results_set, probe->set };
    vkCmdBindDescriptorSets(commands, point, probe->layout, 0, probe->set ? 2 : 1, sets, 0, NULL);
}

void probe_interrupt(const struct probe *probe)
{
    struct app *app = probe->app;
    struct probe other = { .app = app };
    const VkPushConstantRange all = { probe->stage, 0, app->gpu.limits.maxPushConstantsSize };
    const VkComputePipelineCreateInfo info = {
        VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .stage = gpu_read_stage(&app->gpu, probe->stage, "layer-hello.comp"),
        .layout = gpu_pipeline_layout(&app->gpu, 0, NULL, 1, &all),
    };
    probe_create_pipeline(&other, &info);
    vkCmdBindPipeline(app->commands, VK_PIPELINE_BIND_POINT_COMPUTE, other.pipeline);
    vkCmdDispatch(app->commands, 1, 1, 1);
    vkCmdBindPipeline(app->commands, VK_PIPELINE_BIND_POINT_COMPUTE, probe->pipeline);
}

void probe_push(const struct probe *probe, uint32_t element, uint32_t word)
{
    const uint32_t values[] = { probe->app->slots_used++, element, word };
    vkCmdPushConstants(probe->app->commands, probe->layout, probe->stage, 0, sizeof(values),
                       values);
}

void look(const struct probe *probe, uint32_t element, uint32_t word)
{
    probe_push(probe, element, word);
    vkCmdDispatch(probe->app->commands, 1, 1, 1);
    gpu_barrier(probe->app->commands);
}

void look_twice(const struct probe *probe)
{
    look(probe, 2, 13);
    look(probe, 2, 14);
}

void submit_a_fault(struct app *app)
{
    const struct probe probe = probe_usual(app);
    look_twice(&probe);
    gpu_submit(app->gpu.queue, swap_commands(app, 0), VK_NULL_HANDLE);
}
