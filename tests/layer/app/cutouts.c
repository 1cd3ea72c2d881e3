/* cutout VERTEX_WORD FRAGMENT_WORD PIXEL [TRAIT...]: three draws of an alpha-tested pipeline, which
 * add up their colours. The target is 4 by 2, and its left half starts at a depth of 0.25. Only the
 * second draw has a query, and reads the given words. The results are all that the draws leave. */
#include <stdlib.h>

#include "cutout_parts.h"

static struct image make_attachment(struct app *app, VkFormat format, VkImageUsageFlags usage,
                                    VkImageAspectFlags aspect)
{
    const VkImageCreateInfo info =
        gpu_image_info(format, area.extent, usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
    VkImage image = gpu_image(&app->gpu, &info);
    gpu_change_layout(app->commands, image, aspect, VK_IMAGE_LAYOUT_UNDEFINED,
                      VK_IMAGE_LAYOUT_GENERAL);
    return (struct image){ image,
                           gpu_view(&app->gpu, image, VK_IMAGE_VIEW_TYPE_2D, format, aspect) };
}

static void make_pass(struct scene *scene)
{
    const VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
    const VkAttachmentLoadOp clear = VK_ATTACHMENT_LOAD_OP_CLEAR;
    const VkAttachmentDescription attachments[] = {
        { 0, DEPTH_FORMAT, VK_SAMPLE_COUNT_1_BIT, clear, 0, clear, 0, general, general },
        { 0, COLOUR_FORMAT, VK_SAMPLE_COUNT_1_BIT, clear, 0, clear, 0, general, general },
    };
    const VkSubpassDescription subpass = {
        .colorAttachmentCount = scene->colour_count,
        .pColorAttachments = &(VkAttachmentReference){ 1, general },
        .pDepthStencilAttachment = &(VkAttachmentReference){ 0, general },
    };
    const VkRenderPassCreateInfo info = {
        VK_TYPE(RENDER_PASS_CREATE_INFO), .attachmentCount = 1 + scene->colour_count,
        .pAttachments = attachments,      .subpassCount = 1,
        .pSubpasses = &subpass,
    };
    GPU_CREATE(&scene->app->gpu, RenderPass, &info, &scene->pass);
}

static void clear_left_half(VkCommandBuffer commands, VkImageAspectFlags aspects)
{
    const VkClearAttachment clear = { aspects, .clearValue.depthStencil = { 0.25F, 0 } };
    vkCmdClearAttachments(commands, 1, &clear, 1,
                          &(VkClearRect){ { .extent = { 2, 2 } }, .layerCount = 1 });
}

static void draw(const struct scene *scene, VkCommandBuffer commands, bool is_second)
{
    uint32_t push[3] = { 1, 2, 0 };
    for (size_t i = 0; is_second && i < ARRAY_LEN(push); i++)
        push[i] = (uint32_t)strtoul(scene->app->arguments[i], NULL, 10);
    /* So that the second draw finds what the first did, and pixels are left for it to pass at. */
    const VkClearAttachment fresh = { DEPTH_STENCIL, .clearValue.depthStencil = { 1, 0 } };
    if (is_second)
        vkCmdClearAttachments(commands, 1, &fresh, 1, &(VkClearRect){ area, .layerCount = 1 });
    clear_left_half(commands, VK_IMAGE_ASPECT_DEPTH_BIT);
    vkCmdPushConstants(commands, scene->layout, STAGES, 0, sizeof(push), push);
    const bool counts = is_second && scene->queries && commands == scene->app->commands;
    const VkQueryControlFlags control = has(scene, "occlusion") ? VK_QUERY_CONTROL_PRECISE_BIT : 0;
    if (counts && has(scene, "indexed"))
        GPU_CALL(&scene->app->gpu, vkCmdBeginQueryIndexedEXT, commands, scene->queries, 0, control,
                 0);
    else if (counts)
        vkCmdBeginQuery(commands, scene->queries, 0, control);
    if (has(scene, "indirect"))
        vkCmdDrawIndirect(commands, scene->arguments.handle, 0, 1, 0);
    else
        vkCmdDraw(commands, 3, 2, 0, 0);
    if (counts && has(scene, "indexed"))
        GPU_CALL(&scene->app->gpu, vkCmdEndQueryIndexedEXT, commands, scene->queries, 0, 0);
    else if (counts)
        vkCmdEndQuery(commands, scene->queries, 0);
}

static void draw_thrice(const struct scene *scene, VkCommandBuffer commands)
{
    const struct gpu *gpu = &scene->app->gpu;
    const VkDeviceSize start = 0;
    cutout_bind(scene, commands);
    if (has(scene, "captured")) {
        GPU_CALL(gpu, vkCmdBindTransformFeedbackBuffersEXT, commands, 0, 1, &scene->captured.handle,
                 &start, NULL);
        GPU_CALL(gpu, vkCmdBeginTransformFeedbackEXT, commands, 0, 0, NULL, NULL);
    }
    for (int i = 0; i < 3; i++) {
        draw(scene, commands, i == 1);
        cutout_bind_vertex_shader(scene, commands);
    }
    if (has(scene, "captured"))
        GPU_CALL(gpu, vkCmdEndTransformFeedbackEXT, commands, 0, 0, NULL, NULL);
}

static VkCommandBuffer record_secondary(const struct scene *scene)
{
    struct app *app = scene->app;
    VkCommandBuffer commands =
        gpu_allocate_commands(&app->gpu, app->pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    const VkCommandBufferBeginInfo begin = {
        VK_TYPE(COMMAND_BUFFER_BEGIN_INFO),
        .flags = VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
        .pInheritanceInfo =
            &(VkCommandBufferInheritanceInfo){
                VK_TYPE(COMMAND_BUFFER_INHERITANCE_INFO), .renderPass = scene->pass,
                .occlusionQueryEnable = has(scene, "occlusion"),
                .queryFlags = has(scene, "occlusion") ? VK_QUERY_CONTROL_PRECISE_BIT : 0 },
    };
    VK_MUST(vkBeginCommandBuffer(commands, &begin));
    draw_thrice(scene, commands);
    VK_MUST(vkEndCommandBuffer(commands));
    return commands;
}

static void render_dynamically(const struct scene *scene)
{
    VkRenderingAttachmentInfo colour = {
        VK_TYPE(RENDERING_ATTACHMENT_INFO),
        .imageView = scene->colour.view,
        .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
    };
    VkRenderingAttachmentInfo depth = colour;
    depth.imageView = scene->depth.view;
    depth.clearValue.depthStencil.depth = 1;
    const VkRenderingInfo rendering = {
        VK_TYPE(RENDERING_INFO),      .renderArea = area,           .layerCount = 1,
        .colorAttachmentCount = 1,    .pColorAttachments = &colour, .pDepthAttachment = &depth,
        .pStencilAttachment = &depth,
    };
    vkCmdBeginRendering(scene->app->commands, &rendering);
    draw_thrice(scene, scene->app->commands);
    vkCmdEndRendering(scene->app->commands);
}

static void render(const struct scene *scene)
{
    struct app *app = scene->app;
    const VkFramebufferCreateInfo target = {
        VK_TYPE(FRAMEBUFFER_CREATE_INFO),
        .renderPass = scene->pass,
        .attachmentCount = 1 + scene->colour_count,
        .pAttachments = (VkImageView[]){ scene->depth.view, scene->colour.view },
        .width = 4,
        .height = 2,
        .layers = 1,
    };
    VkRenderPassBeginInfo begin = {
        VK_TYPE(RENDER_PASS_BEGIN_INFO),
        .renderPass = scene->pass,
        .renderArea = area,
        .clearValueCount = 2,
        .pClearValues = (VkClearValue[2]){ { .depthStencil = { 1, 0 } } },
    };
    GPU_CREATE(&app->gpu, Framebuffer, &target, &begin.framebuffer);
    VkCommandBuffer secondary = has(scene, "secondary") ? record_secondary(scene) : NULL;
    if (secondary && scene->queries)
        vkCmdBeginQuery(app->commands, scene->queries, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    vkCmdBeginRenderPass(app->commands, &begin,
                         secondary ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS
                                   : VK_SUBPASS_CONTENTS_INLINE);
    if (secondary)
        vkCmdExecuteCommands(app->commands, 1, &secondary);
    else
        draw_thrice(scene, app->commands);
    vkCmdEndRenderPass(app->commands);
    if (secondary && scene->queries)
        vkCmdEndQuery(app->commands, scene->queries, 0);
}

static void copy_out(struct app *app, VkImage image, VkImageAspectFlags aspect, uint32_t words)
{
    const VkBufferImageCopy copy = {
        .bufferOffset = app->slots_used * sizeof(uint32_t),
        .imageSubresource = { aspect, 0, 0, 1 },
        .imageExtent = { 4, 2, 1 },
    };
    vkCmdCopyImageToBuffer(app->commands, image, VK_IMAGE_LAYOUT_GENERAL, app->results.handle, 1,
                           &copy);
    app->slots_used += words;
}

static void collect(const struct scene *scene)
{
    struct app *app = scene->app;
    gpu_barrier(app->commands);
    copy_out(app, scene->depth.handle, VK_IMAGE_ASPECT_DEPTH_BIT, PIXELS);
    copy_out(app, scene->depth.handle, VK_IMAGE_ASPECT_STENCIL_BIT, PIXELS / 4);
    if (scene->colour_count)
        copy_out(app, scene->colour.handle, VK_IMAGE_ASPECT_COLOR_BIT, PIXELS);
    gpu_barrier(app->commands);
    flush(app);
    app->results.words[app->slots_used++] = scene->paints.words[3];
    for (uint32_t i = 0; has(scene, "captured") && i < CAPTURED_WORDS; i++)
        app->results.words[app->slots_used++] = scene->captured.words[i];
    if (scene->queries)
        VK_MUST(vkGetQueryPoolResults(app->gpu.device, scene->queries, 0, 1, 4,
                                      &app->results.words[app->slots_used++], 4,
                                      VK_QUERY_RESULT_WAIT_BIT));
}

static void cutout(struct app *app)
{
    struct scene scene = {
        .app = app,
        .colour = make_attachment(app, COLOUR_FORMAT, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                  VK_IMAGE_ASPECT_COLOR_BIT),
        .depth = make_attachment(app, DEPTH_FORMAT, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT,
                                 DEPTH_STENCIL),
        .paints = make_buffer(app, INPUT_WORDS, 10, 0),
        .arguments = make_buffer(app, 4, 0, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT),
    };
    scene.colour_count = !has(&scene, "shadow");
    *(VkDrawIndirectCommand *)scene.arguments.words = (VkDrawIndirectCommand){ 3, 2, 0, 0 };
    if (has(&scene, "captured"))
        scene.captured =
            make_buffer(app, CAPTURED_WORDS, 0, VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT);
    if (has(&scene, "occlusion") || has(&scene, "statistics")) {
        const VkQueryPoolCreateInfo info = {
            VK_TYPE(QUERY_POOL_CREATE_INFO),
            .queryType = has(&scene, "occlusion") ? VK_QUERY_TYPE_OCCLUSION
                                                  : VK_QUERY_TYPE_PIPELINE_STATISTICS,
            .queryCount = 1,
            .pipelineStatistics = VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT,
        };
        GPU_CREATE(&app->gpu, QueryPool, &info, &scene.queries);
        vkCmdResetQueryPool(app->commands, scene.queries, 0, 1);
    }
    scene.set_layout = make_set_layout(app, SHAPE(STORAGE, 1));
    scene.set = make_set(app, scene.set_layout, SHAPE(STORAGE, 1));
    write_buffer(app, scene.set, STORAGE, 0, scene.paints.handle, PAINT_WORDS * sizeof(uint32_t));
    scene.layout = gpu_pipeline_layout(&app->gpu, 1, &scene.set_layout, 1, &push_range);
    if (!has(&scene, "objects"))
        make_pass(&scene);
    cutout_make_shaders(&scene);
    while (has(&scene, "until-the-end") && !has_input_ended()) {
        render(&scene);
        gpu_barrier(app->commands);
        flush(app);
    }
    (scene.pass ? render : render_dynamically)(&scene);
    collect(&scene);
}

const struct scenario cutout_scenarios[] = {
    { "cutout", cutout, VULKAN_1(3) },
    { "cutout-extended", cutout, VULKAN_1(3),
      .needs.extensions = { "VK_EXT_transform_feedback", "VK_EXT_extended_dynamic_state3",
                            "VK_KHR_pipeline_library", "VK_EXT_graphics_pipeline_library" } },
    { "cutout-objects", cutout, VULKAN_1(3), .needs.extensions = { "VK_EXT_shader_object" } },
    { 0 },
};
