/* The steps of `contents` that put a render pass together, with one attachment. */
#include "content_parts.h"

#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define DEPTH_FORMAT VK_FORMAT_D32_SFLOAT_S8_UINT
#define BOTH_ASPECTS (VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT)

enum { UNUSED, AS_TARGET, AS_INPUT };

static const VkExtent2D extent = { CONTENT_SIDE, CONTENT_SIDE };

static VkImage depth_image(struct contents *contents)
{
    if (!contents->depth) {
        const VkImageCreateInfo info = gpu_image_info(DEPTH_FORMAT, extent,
                                                      VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT |
                                                          VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
        struct app *app = contents->stream.app;
        contents->depth = gpu_image(&app->gpu, &info);
        gpu_change_layout(app->commands, contents->depth, BOTH_ASPECTS, VK_IMAGE_LAYOUT_UNDEFINED,
                          GENERAL);
        flush(app);
    }
    return contents->depth;
}

/* The number is the aspect, and each has its own part of the buffer. */
static void download_aspect(struct contents *contents)
{
    const uint32_t aspect = contents->stream.n[0];
    const VkBufferImageCopy corner = { (VkDeviceSize)16 * aspect,
                                       .imageSubresource = { aspect, 0, 0, 1 },
                                       .imageExtent = { 2, 2, 1 } };
    vkCmdCopyImageToBuffer(contents->stream.commands, depth_image(contents), GENERAL,
                           contents->buffer.handle, 1, &corner);
}

/* The numbers are its use of the attachment, the layout, and that of stencil or 0. */
static void add_subpass(struct pass_plan *plan, const uint32_t *n)
{
    const uint32_t i = plan->subpass_count++;
    plan->uses[i] = n[0];
    plan->stencils[i] =
        (VkAttachmentReferenceStencilLayout){ VK_TYPE(ATTACHMENT_REFERENCE_STENCIL_LAYOUT), NULL,
                                              n[2] };
    plan->references[i] =
        (VkAttachmentReference2){ VK_TYPE(ATTACHMENT_REFERENCE_2), n[2] ? &plan->stencils[i] : NULL,
                                  0, n[1], n[0] == AS_INPUT ? VK_IMAGE_ASPECT_COLOR_BIT : 0 };
}

/* The numbers are its two subpasses, and then those of a barrier. */
static void add_dependency(struct pass_plan *plan, const uint32_t *n)
{
    plan->dependencies[plan->dependency_count++] = (VkSubpassDependency2){
        VK_TYPE(SUBPASS_DEPENDENCY_2), NULL, n[0], n[1], n[2], n[4], n[3], n[5], 0, 0
    };
}

/* The numbers are whether the attachment is of depth and stencil, its VkAttachmentLoadOp, its
 * flags, and its final layout or 0. Else it starts and ends in the general one. */
static VkRenderPass make_pass(const struct contents *contents)
{
    const struct pass_plan *plan = &contents->plan;
    const uint32_t *n = contents->stream.n;
    const VkAttachmentDescriptionStencilLayout stencil = {
        VK_TYPE(ATTACHMENT_DESCRIPTION_STENCIL_LAYOUT), NULL, GENERAL, GENERAL
    };
    const VkAttachmentDescription2 attachment = {
        VK_TYPE(ATTACHMENT_DESCRIPTION_2),
        .pNext = n[0] ? &stencil : NULL,
        .flags = n[2],
        .format = n[0] ? DEPTH_FORMAT : CONTENT_FORMAT,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .loadOp = n[1],
        .stencilLoadOp = n[1],
        .initialLayout = GENERAL,
        .finalLayout = n[3] ? n[3] : GENERAL,
    };
    VkSubpassDescription2 subpasses[MOST_SUBPASSES];
    for (uint32_t i = 0; i < plan->subpass_count; i++)
        subpasses[i] = (VkSubpassDescription2){
            VK_TYPE(SUBPASS_DESCRIPTION_2),
            .inputAttachmentCount = plan->uses[i] == AS_INPUT,
            .pInputAttachments = &plan->references[i],
            .colorAttachmentCount = plan->uses[i] == AS_TARGET && !n[0],
            .pColorAttachments = &plan->references[i],
            .pDepthStencilAttachment =
                plan->uses[i] == AS_TARGET && n[0] ? &plan->references[i] : NULL,
        };
    const VkRenderPassCreateInfo2 info = {
        VK_TYPE(RENDER_PASS_CREATE_INFO_2),
        .attachmentCount = 1,
        .pAttachments = &attachment,
        .subpassCount = plan->subpass_count,
        .pSubpasses = subpasses,
        .dependencyCount = plan->dependency_count,
        .pDependencies = plan->dependencies,
    };
    struct gpu *gpu = &contents->stream.app->gpu;
    VkRenderPass pass;
    VK_MUST(vkCreateRenderPass2(gpu->device, &info, NULL, &pass));
    GPU_OWN(gpu, RenderPass, pass);
    return pass;
}

/* A colour attachment is the first layer of the first image. */
static void begin_planned(struct contents *contents)
{
    const bool is_depth = contents->stream.n[0];
    const VkImageViewCreateInfo view = {
        VK_TYPE(IMAGE_VIEW_CREATE_INFO),
        .image = is_depth ? depth_image(contents) : contents->images[0],
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = is_depth ? DEPTH_FORMAT : CONTENT_FORMAT,
        .subresourceRange = { is_depth ? BOTH_ASPECTS : VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 },
    };
    GPU_CREATE(&contents->stream.app->gpu, ImageView, &view, &contents->target);
    contents->pass = make_pass(contents);
    contents->plan = (struct pass_plan){ 0 };
    begin_content_pass(contents);
}

bool record_planning(struct contents *contents)
{
    const struct stream *stream = &contents->stream;
    if (is_step(stream, "subpass"))
        add_subpass(&contents->plan, stream->n);
    else if (is_step(stream, "depend"))
        add_dependency(&contents->plan, stream->n);
    else if (is_step(stream, "planned"))
        begin_planned(contents);
    else if (is_step(stream, "download-aspect"))
        download_aspect(contents);
    else
        return false;
    return true;
}
