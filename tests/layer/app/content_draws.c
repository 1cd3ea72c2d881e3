/* The steps of `contents` that draw. */
#include "content_parts.h"

#define GRAPHICS VK_PIPELINE_BIND_POINT_GRAPHICS

static const VkRect2D whole = { .extent = { CONTENT_SIDE, CONTENT_SIDE } };

VkImageView view_contents(const struct contents *contents, uint32_t image,
                          VkImageSubresourceRange range)
{
    const VkImageViewCreateInfo info = { VK_TYPE(IMAGE_VIEW_CREATE_INFO),
                                         .image = contents->images[image],
                                         .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                         .format = CONTENT_FORMAT, .subresourceRange = range };
    VkImageView view;
    GPU_CREATE(&contents->stream.app->gpu, ImageView, &info, &view);
    return view;
}

void bind_contents(const struct contents *contents, VkPipelineBindPoint point, uint32_t verb,
                   const uint32_t *numbers)
{
    const struct content_push push = { verb, numbers[0], numbers[1], contents->buffer.address };
    VkCommandBuffer commands = contents->stream.commands;
    vkCmdBindDescriptorSets(commands, point, contents->layout, 0, 1, &contents->set, 1,
                            &contents->offset);
    vkCmdPushConstants(commands, contents->layout, VK_SHADER_STAGE_ALL, 0, sizeof(push), &push);
}

static VkPipeline make_pipeline(const struct contents *contents)
{
    struct gpu *gpu = &contents->stream.app->gpu;
    const VkPipelineShaderStageCreateInfo stages[] = {
        gpu_read_stage(gpu, VK_SHADER_STAGE_VERTEX_BIT, "layer-contents.vert"),
        gpu_read_stage(gpu, VK_SHADER_STAGE_FRAGMENT_BIT, "layer-contents.frag"),
    };
    const VkPipelineRenderingCreateInfo rendering = { VK_TYPE(PIPELINE_RENDERING_CREATE_INFO),
                                                      .colorAttachmentCount = 1,
                                                      .pColorAttachmentFormats =
                                                          &(VkFormat){ CONTENT_FORMAT } };
    const VkVertexInputBindingDescription binding = { .stride = sizeof(uint32_t) };
    const VkVertexInputAttributeDescription word = { .format = VK_FORMAT_R32_UINT };
    const VkPipelineVertexInputStateCreateInfo input = {
        VK_TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO), NULL, 0, 1, &binding, 1, &word
    };
    struct gpu_fixed_state fixed;
    VkGraphicsPipelineCreateInfo info = gpu_plain_graphics(&fixed, whole.extent);
    info.pNext = contents->pass ? NULL : &rendering;
    info.stageCount = ARRAY_LEN(stages);
    info.pStages = stages;
    info.pVertexInputState = &input;
    info.layout = contents->layout;
    info.renderPass = contents->pass;
    info.subpass = contents->subpass;
    return gpu_graphics_pipeline(gpu, &info);
}

/* The numbers of these two are an image, a layer, a VkAttachmentLoadOp and a VkAttachmentStoreOp.
 */
static VkImageView view_target(const struct contents *contents)
{
    const uint32_t *n = contents->stream.n;
    return view_contents(contents, n[0],
                         (VkImageSubresourceRange){ VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, n[1], 1 });
}

/* Then come the columns that the area leaves out, and VkRenderingFlags. One that resumes another
 * has its view. */
static void begin_rendering(struct contents *contents)
{
    const uint32_t *n = contents->stream.n;
    if (!(n[5] & VK_RENDERING_RESUMING_BIT))
        contents->target = view_target(contents);
    const VkRenderingAttachmentInfo colour = { VK_TYPE(RENDERING_ATTACHMENT_INFO),
                                               NULL,
                                               contents->target,
                                               VK_IMAGE_LAYOUT_GENERAL,
                                               .loadOp = n[2],
                                               .storeOp = n[3] };
    VkRenderingInfo info = {
        VK_TYPE(RENDERING_INFO), NULL, n[5], whole, 1, 0, 1, &colour, NULL, NULL
    };
    info.renderArea.extent.width -= n[4];
    contents->pass = VK_NULL_HANDLE;
    contents->subpass = 0;
    vkCmdBeginRendering(contents->stream.commands, &info);
}

void begin_content_pass(struct contents *contents)
{
    struct gpu *gpu = &contents->stream.app->gpu;
    contents->subpass = 0;
    const VkFramebufferCreateInfo frame = { VK_TYPE(FRAMEBUFFER_CREATE_INFO),
                                            NULL,
                                            0,
                                            contents->pass,
                                            1,
                                            &contents->target,
                                            CONTENT_SIDE,
                                            CONTENT_SIDE,
                                            1 };
    VkRenderPassBeginInfo begin = {
        VK_TYPE(RENDER_PASS_BEGIN_INFO),         NULL, contents->pass, .renderArea = whole, 1,
        &(VkClearValue){ .color.uint32 = { 0 } }
    };
    GPU_CREATE(gpu, Framebuffer, &frame, &begin.framebuffer);
    vkCmdBeginRenderPass(contents->stream.commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
}

/* Then come the stages that wait for its first subpass: in the second, and after the render pass.
 * With a seventh number its subpass has a layout of its own, and with an eighth it waits for those
 * stages. */
static void begin_pass(struct contents *contents)
{
    struct gpu *gpu = &contents->stream.app->gpu;
    const uint32_t *n = contents->stream.n;
    const VkAttachmentDescription attachment = { 0,
                                                 CONTENT_FORMAT,
                                                 VK_SAMPLE_COUNT_1_BIT,
                                                 n[2],
                                                 n[3],
                                                 .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                                 .finalLayout = VK_IMAGE_LAYOUT_GENERAL };
    const VkSubpassDescription subpasses[] = {
        { .colorAttachmentCount = 1,
          .pColorAttachments =
              &(VkAttachmentReference){ 0, n[6] ? VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL
                                                : VK_IMAGE_LAYOUT_GENERAL } },
        { 0 },
    };
    VkSubpassDependency dependencies[3];
    uint32_t count = 0;
    if (n[7])
        dependencies[count++] = (VkSubpassDependency){
            VK_SUBPASS_EXTERNAL,        0, n[7], VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT, 0,
            VK_ACCESS_MEMORY_WRITE_BIT, 0
        };
    for (uint32_t i = 0; i < 2; i++)
        if (n[4 + i])
            dependencies[count++] = (VkSubpassDependency){
                0,        i ? VK_SUBPASS_EXTERNAL : 1, VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                n[4 + i], VK_ACCESS_MEMORY_WRITE_BIT,  VK_ACCESS_MEMORY_READ_BIT,
                0
            };
    const VkRenderPassCreateInfo info = {
        VK_TYPE(RENDER_PASS_CREATE_INFO), NULL, 0, 1, &attachment, 2, subpasses, count, dependencies
    };
    GPU_CREATE(gpu, RenderPass, &info, &contents->pass);
    contents->target = view_target(contents);
    begin_content_pass(contents);
}

static void next_subpass(struct contents *contents)
{
    contents->subpass++;
    vkCmdNextSubpass(contents->stream.commands, VK_SUBPASS_CONTENTS_INLINE);
}

static void end(struct contents *contents)
{
    if (contents->pass && contents->subpass == 0)
        next_subpass(contents);
    (contents->pass ? vkCmdEndRenderPass : vkCmdEndRendering)(contents->stream.commands);
}

/* The numbers are the fragment shader's verb and its two, and the word of the first vertex. With a
 * fifth, that word is the first index. */
static void draw(const struct contents *contents)
{
    VkCommandBuffer commands = contents->stream.commands;
    const uint32_t *n = contents->stream.n;
    vkCmdBindPipeline(commands, GRAPHICS, make_pipeline(contents));
    bind_contents(contents, GRAPHICS, n[0], n + 1);
    vkCmdBindVertexBuffers(commands, 0, 1, &contents->buffer.handle, &(VkDeviceSize){ 0 });
    vkCmdBindIndexBuffer(commands, contents->buffer.handle, 0, VK_INDEX_TYPE_UINT32);
    if (n[4])
        vkCmdDrawIndexed(commands, 3, 1, n[3], 0, 0);
    else
        vkCmdDraw(commands, 3, 1, n[3], 0);
}

bool record_drawing(struct contents *contents)
{
    const struct stream *stream = &contents->stream;
    if (is_step(stream, "begin"))
        begin_rendering(contents);
    else if (is_step(stream, "pass"))
        begin_pass(contents);
    else if (is_step(stream, "next"))
        next_subpass(contents);
    else if (is_step(stream, "end"))
        end(contents);
    else if (is_step(stream, "draw"))
        draw(contents);
    else
        return false;
    return true;
}
