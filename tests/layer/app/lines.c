/* layer-app lines SHADER [CHOICE WORD]...: a dispatch of layer-lines.comp for each pair. */
#include <signal.h>
#include <stdlib.h>

#include "app.h"

static void dispatch_lines(struct app *app, uint32_t picture_count)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    char **argument = app->arguments;
    if (!*argument)
        test_fail("a shader is missing");
    struct probe probe = probe_layout(app, VK_SHADER_STAGE_COMPUTE_BIT, SHAPE(type, picture_count));
    VkComputePipelineCreateInfo info = {
        VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .stage = gpu_read_stage(&app->gpu, probe.stage, *argument++),
        .layout = probe.layout,
    };
    probe_create_pipeline(&probe, &info);
    write_image(app, probe.set, 0, type, make_image(app, VK_FORMAT_R32_UINT, 42).view,
                make_sampler(app));
    for (uint32_t i = 1; i < picture_count; i++) {
        VkCopyDescriptorSet copy = { VK_TYPE(COPY_DESCRIPTOR_SET), .srcSet = probe.set,
                                     .dstSet = probe.set, .dstArrayElement = i,
                                     .descriptorCount = 1 };
        vkUpdateDescriptorSets(app->gpu.device, 0, NULL, 1, &copy);
    }
    probe_bind(&probe);
    for (; argument[0] && argument[1]; argument += 2)
        look(&probe, (uint32_t)strtoul(argument[0], NULL, 10),
             (uint32_t)strtoul(argument[1], NULL, 10));
}

static void lines(struct app *app)
{
    dispatch_lines(app, 1);
}

static void lines_then_killed(struct app *app)
{
    lines(app);
    flush(app);
    raise(SIGKILL);
}

/* The same code under more and more layouts, each recorded before the next one exists. */
static void lines_in_many_layouts(struct app *app)
{
    for (uint32_t count = 1; count <= 5; count++)
        dispatch_lines(app, count);
}

/* The last of the three push constants is left out. */
static void unpushed(struct app *app)
{
    struct probe probe = probe_usual(app);
    const uint32_t values[] = { app->slots_used++, 2 };
    vkCmdPushConstants(app->commands, probe.layout, probe.stage, 0, sizeof(values), values);
    vkCmdDispatch(app->commands, 1, 1, 1);
}

const struct scenario line_scenarios[] = {
    { "lines", lines, VULKAN_1(3) },
    { "lines-then-killed", lines_then_killed, VULKAN_1(3) },
    { "lines-in-many-layouts", lines_in_many_layouts, VULKAN_1(3) },
    { "unpushed", unpushed, VULKAN_1(3) },
    { 0 },
};
