#include "grid.h"

#include <stdlib.h>
#include <string.h>

static const VkExtent2D extent = { 64, 64 };

static VkPipeline make_graphics_pipeline(struct gpu *gpu, VkPipelineLayout layout,
                                         const char *shader)
{
    struct gpu_fixed_state state;
    const VkPipelineShaderStageCreateInfo stages[] = {
        gpu_read_stage(gpu, VK_SHADER_STAGE_VERTEX_BIT, "layer-grid.vert"),
        gpu_read_stage(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, shader),
    };
    const VkPipelineRenderingCreateInfo rendering = { VK_TYPE(PIPELINE_RENDERING_CREATE_INFO) };
    const VkPipelineVertexInputStateCreateInfo none = { VK_TYPE(
        PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO) };
    VkGraphicsPipelineCreateInfo info = gpu_plain_graphics(&state, extent);
    state.blend.attachmentCount = 0;
    info.pNext = &rendering;
    info.stageCount = ARRAY_LEN(stages);
    info.pStages = stages;
    info.pVertexInputState = &none;
    info.layout = layout;
    return gpu_graphics_pipeline(gpu, &info);
}

struct grid grid_make(struct app *app, const char *shader)
{
    struct gpu *gpu = &app->gpu;
    const VkPushConstantRange words = { VK_SHADER_STAGE_ALL, 0, 2 * sizeof(uint32_t) };
    struct grid grid = { app,
                         .layout = gpu_pipeline_layout(gpu, 1, &app->results_layout, 1, &words) };
    if (strstr(shader, ".frag")) {
        grid.point = VK_PIPELINE_BIND_POINT_GRAPHICS;
        grid.pipeline = make_graphics_pipeline(gpu, grid.layout, shader);
    } else {
        const VkComputePipelineCreateInfo info = {
            VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
            .stage = gpu_read_stage(gpu, VK_SHADER_STAGE_COMPUTE_BIT, shader),
            .layout = grid.layout,
        };
        grid.point = VK_PIPELINE_BIND_POINT_COMPUTE;
        grid.pipeline = gpu_compute_pipeline(gpu, &info);
    }
    NAME(app, PIPELINE, grid.pipeline, shader);
    return grid;
}

void grid_bind(const struct grid *grid, uint32_t first, uint32_t second)
{
    const struct app *app = grid->app;
    const uint32_t words[] = { first, second };
    vkCmdBindPipeline(app->commands, grid->point, grid->pipeline);
    vkCmdBindDescriptorSets(app->commands, grid->point, grid->layout, 0, 1, &app->results_set, 0,
                            NULL);
    vkCmdPushConstants(app->commands, grid->layout, VK_SHADER_STAGE_ALL, 0, sizeof(words), words);
}

void grid_begin_rendering(struct app *app, VkRenderingFlags flags)
{
    const VkRenderingInfo info = { VK_TYPE(RENDERING_INFO), .flags = flags,
                                   .renderArea.extent = extent, .layerCount = 1 };
    vkCmdBeginRendering(app->commands, &info);
}

static uint32_t number(const struct app *app, int index)
{
    return (uint32_t)strtoul(app->arguments[index], NULL, 10);
}

/* grid SHADER WORD WORD [X Y Z]: one draw, or a dispatch of that many workgroups. */
static void run_grid(struct app *app)
{
    const struct grid grid = grid_make(app, app->arguments[0]);
    app->results.words[app->slots_used++] = 0;
    grid_bind(&grid, number(app, 1), number(app, 2));
    if (grid.point == VK_PIPELINE_BIND_POINT_COMPUTE) {
        vkCmdDispatch(app->commands, number(app, 3), number(app, 4), number(app, 5));
    } else {
        grid_begin_rendering(app, 0);
        vkCmdDraw(app->commands, 3, 1, 0, 0);
        vkCmdEndRendering(app->commands);
    }
    gpu_barrier(app->commands);
}

const struct scenario grid_scenarios[] = {
    { "grid", run_grid, VULKAN_1(3) },
    { 0 },
};
