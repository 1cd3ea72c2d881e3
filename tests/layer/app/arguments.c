/* arguments STEP...: commands that read their arguments from one buffer, which the device fills.
 * The results are the points that were drawn and the workgroups that ran. */
#include "argument_parts.h"

#define GRAPHICS VK_PIPELINE_BIND_POINT_GRAPHICS
#define COMPUTE VK_PIPELINE_BIND_POINT_COMPUTE
#define WORD sizeof(uint32_t)

enum { VERTICES = 8, INSTANCES = 4, INDICES = 6, STEP_OFFSET = 124 };

static const VkRect2D pixel = { .extent = { 1, 1 } };

static VkPipeline make_drawing(struct gpu *gpu, VkPipelineLayout layout)
{
    const VkPipelineShaderStageCreateInfo stages[] = {
        gpu_read_stage(gpu, VK_SHADER_STAGE_VERTEX_BIT, "layer-arguments.vert"),
        gpu_read_stage(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, "layer-arguments.frag"),
    };
    const VkVertexInputBindingDescription bindings[] = {
        { 0, WORD, VK_VERTEX_INPUT_RATE_VERTEX },
        { 1, WORD, VK_VERTEX_INPUT_RATE_INSTANCE },
    };
    const VkVertexInputAttributeDescription inputs[] = { { 0, 0, VK_FORMAT_R32_UINT, 0 },
                                                         { 1, 1, VK_FORMAT_R32_UINT, 0 } };
    const VkPipelineVertexInputStateCreateInfo input = {
        VK_TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO), NULL, 0, 2, bindings, 2, inputs
    };
    const VkPipelineRenderingCreateInfo rendering = { VK_TYPE(PIPELINE_RENDERING_CREATE_INFO) };
    struct gpu_fixed_state fixed;
    VkGraphicsPipelineCreateInfo info = gpu_plain_graphics(&fixed, pixel.extent);
    fixed.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    fixed.blend.attachmentCount = 0;
    info.pNext = &rendering;
    info.stageCount = ARRAY_LEN(stages);
    info.pStages = stages;
    info.pVertexInputState = &input;
    info.layout = layout;
    return gpu_graphics_pipeline(gpu, &info);
}

/* Each buffer is bound from its second word, so that a check has to mind the offset. */
static void bind_drawing(const struct arguments *arguments, VkCommandBuffer commands)
{
    const VkBuffer buffers[] = { arguments->vertices.handle, arguments->instances.handle };
    vkCmdBindPipeline(commands, GRAPHICS, arguments->drawing);
    vkCmdBindDescriptorSets(commands, GRAPHICS, arguments->layout, 0, 1,
                            &arguments->stream.app->results_set, 0, NULL);
    vkCmdBindVertexBuffers(commands, 0, 2, buffers, (VkDeviceSize[]){ WORD, WORD });
    vkCmdBindIndexBuffer(commands, arguments->indices.handle, WORD, VK_INDEX_TYPE_UINT32);
}

/* A direct draw has its usual numbers. Those of an indirect one are the word of its entries, their
 * count, and the word of a count. */
static void draw(const struct arguments *arguments, VkCommandBuffer commands)
{
    const struct stream *stream = &arguments->stream;
    const uint32_t *n = stream->n;
    VkBuffer data = arguments->data.handle;
    bind_drawing(arguments, commands);
    if (is_step(stream, "draw"))
        vkCmdDraw(commands, n[0], n[1], n[2], n[3]);
    else if (is_step(stream, "draw-indexed"))
        vkCmdDrawIndexed(commands, n[0], n[1], n[2], (int32_t)n[3], n[4]);
    else if (is_step(stream, "draw-indirect"))
        vkCmdDrawIndirect(commands, data, WORD * n[0], n[1], 4 * WORD);
    else if (is_step(stream, "draw-indexed-indirect"))
        vkCmdDrawIndexedIndirect(commands, data, WORD * n[0], n[1], 5 * WORD);
    else
        vkCmdDrawIndirectCount(commands, data, WORD * n[0], data, WORD * n[2], n[1], 4 * WORD);
}

static void draw_in_secondary(const struct arguments *arguments)
{
    struct app *app = arguments->stream.app;
    const VkCommandBufferInheritanceRenderingInfo rendering = {
        VK_TYPE(COMMAND_BUFFER_INHERITANCE_RENDERING_INFO),
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
    };
    const VkCommandBufferInheritanceInfo inherited = { VK_TYPE(COMMAND_BUFFER_INHERITANCE_INFO),
                                                       .pNext = &rendering };
    const VkCommandBufferBeginInfo begin = { VK_TYPE(COMMAND_BUFFER_BEGIN_INFO), NULL,
                                             VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
                                             &inherited };
    VkCommandBuffer secondary =
        gpu_allocate_commands(&app->gpu, app->pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    VK_MUST(vkBeginCommandBuffer(secondary, &begin));
    draw(arguments, secondary);
    VK_MUST(vkEndCommandBuffer(secondary));
    vkCmdExecuteCommands(arguments->stream.commands, 1, &secondary);
}

/* The number is its VkRenderingFlags. */
static void begin_rendering(struct arguments *arguments)
{
    const VkRenderingInfo info = { VK_TYPE(RENDERING_INFO), .flags = arguments->stream.n[0],
                                   .renderArea = pixel, .layerCount = 1 };
    arguments->draws_in_secondaries =
        info.flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;
    vkCmdBeginRendering(arguments->stream.commands, &info);
}

static void bind_dispatching(const struct arguments *arguments)
{
    struct app *app = arguments->stream.app;
    VkCommandBuffer commands = arguments->stream.commands;
    const VkComputePipelineCreateInfo info = {
        VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .stage = gpu_read_stage(&app->gpu, VK_SHADER_STAGE_COMPUTE_BIT, "layer-arguments.comp"),
        .layout = arguments->layout,
    };
    vkCmdBindPipeline(commands, COMPUTE, gpu_compute_pipeline(&app->gpu, &info));
    vkCmdBindDescriptorSets(commands, COMPUTE, arguments->layout, 0, 1, &app->results_set, 0, NULL);
    vkCmdPushConstants(commands, arguments->layout, VK_SHADER_STAGE_COMPUTE_BIT, STEP_OFFSET, WORD,
                       &(uint32_t){ 1 });
}

/* The numbers are the condition's word, and whether it is inverted. */
static void begin_condition(const struct arguments *arguments)
{
    const struct stream *stream = &arguments->stream;
    const VkConditionalRenderingBeginInfoEXT info = { VK_TYPE(CONDITIONAL_RENDERING_BEGIN_INFO_EXT),
                                                      NULL, arguments->data.handle,
                                                      WORD * stream->n[0], stream->n[1] };
    GPU_CALL(&stream->app->gpu, vkCmdBeginConditionalRenderingEXT, stream->commands, &info);
}

/* put has the first word, a count, and that many values. fill has one value for all. */
static bool record(struct stream *stream)
{
    struct arguments *arguments = (struct arguments *)stream;
    VkCommandBuffer commands = stream->commands;
    VkBuffer data = arguments->data.handle;
    const uint32_t *n = stream->n;
    const bool is_draw = strncmp(stream->name, "draw", strlen("draw")) == 0;
    if (is_draw && arguments->draws_in_secondaries)
        draw_in_secondary(arguments);
    else if (is_draw)
        draw(arguments, commands);
    else if (is_step(stream, "put"))
        vkCmdUpdateBuffer(commands, data, WORD * n[0], WORD * n[1], n + 2);
    else if (is_step(stream, "fill"))
        vkCmdFillBuffer(commands, data, WORD * n[0], WORD * n[1], n[2]);
    else if (is_step(stream, "begin"))
        begin_rendering(arguments);
    else if (is_step(stream, "end"))
        vkCmdEndRendering(commands);
    else if (is_step(stream, "if"))
        begin_condition(arguments);
    else if (is_step(stream, "endif"))
        GPU_CALL(&stream->app->gpu, vkCmdEndConditionalRenderingEXT, commands);
    else if (is_step(stream, "bind"))
        bind_dispatching(arguments);
    else if (is_step(stream, "dispatch"))
        vkCmdDispatch(commands, n[0], 1, 1);
    else if (is_step(stream, "dispatch-indirect"))
        vkCmdDispatchIndirect(commands, data, WORD * n[0]);
    else
        return record_input(arguments) || record_build(arguments) || record_ray(arguments);
    return true;
}

static void run_with(struct app *app, VkBufferUsageFlags more_usage)
{
    const VkPushConstantRange push = { VK_SHADER_STAGE_COMPUTE_BIT, STEP_OFFSET, WORD };
    struct arguments arguments = {
        .stream.app = app,
        .data = make_buffer(app, ARGUMENT_WORDS, 0,
                            VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                more_usage),
        .layout = gpu_pipeline_layout(&app->gpu, 1, &app->results_layout, 1, &push),
        .vertices = make_buffer(app, 1 + VERTICES, 0, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT),
        .instances = make_buffer(app, 1 + INSTANCES, 0, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT),
        .indices = make_buffer(app, 1 + INDICES, UINT32_MAX, VK_BUFFER_USAGE_INDEX_BUFFER_BIT),
    };
    memset(arguments.data.words, 0, WORD * ARGUMENT_WORDS);
    NAME(app, BUFFER, arguments.data.handle, "data");
    NAME(app, BUFFER, arguments.indices.handle, "indices");
    arguments.drawing = make_drawing(&app->gpu, arguments.layout);
    app->slots_used = 2;
    memset(app->results.words, 0, WORD * app->slots_used);
    take_steps(&arguments.stream, app->arguments, record);
}

static void plain(struct app *app)
{
    run_with(app, 0);
}

static void conditional(struct app *app)
{
    run_with(app, VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT);
}

static void builds(struct app *app)
{
    run_with(app, VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                      VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT);
}

static void forbid_first_instance(struct app *app, VkDeviceCreateInfo *info)
{
    (void)app;
    VkPhysicalDeviceFeatures2 *core =
        find_features(info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    core->features.drawIndirectFirstInstance = false;
}

const struct scenario argument_scenarios[] = {
    { "arguments", plain, VULKAN_1(3) },
    { "arguments-robust", plain, VULKAN_1(3), .needs.features = FEATURES_ROBUST,
      .needs.extensions = { "VK_EXT_robustness2" } },
    { "arguments-first", plain, VULKAN_1(3), .needs.adjust = forbid_first_instance },
    { "arguments-if", conditional, VULKAN_1(3),
      .needs.extensions = { "VK_EXT_conditional_rendering" } },
    { "arguments-builds", builds, VULKAN_1(3),
      .needs.extensions = { "VK_KHR_acceleration_structure", "VK_KHR_deferred_host_operations",
                            "VK_EXT_conditional_rendering" } },
    { "arguments-rays", builds, VULKAN_1(3),
      .needs.extensions = { "VK_KHR_acceleration_structure", "VK_KHR_deferred_host_operations",
                            "VK_EXT_conditional_rendering", "VK_KHR_ray_query" } },
#ifdef VK_KHR_copy_memory_indirect
    { "arguments-copies", plain, VULKAN_1(3),
      .needs.extensions = { "VK_KHR_copy_memory_indirect" } },
#else
    { .name = "arguments-copies" },
#endif
    { 0 },
};
