#include "discards.h"

#include "client/layer/state/attachments.h"
#include "common/macros.h"
#include "shadow_fills.h"

/* One attachment. */
struct discard {
    struct discard *next;
    VkImageView view;
    VkImage image;
    VkImageSubresourceRange range; /* with the aspects that are not stored */
    VkImageAspectFlags unloaded;
};

struct discards {
    struct discard *first;
    VkRect2D area;
    uint32_t layers;
    bool has_drawn;
};

static const struct resource *shadowed_view(const struct command_buffer *commands,
                                            VkImageView handle)
{
    const struct resource *view = FIND(commands->recorder->state, OBJECT_IMAGE_VIEW, handle);
    return view && view->parent.resource && view->parent.resource->shadow.number ? view : NULL;
}

static void write_view(struct fills *fills, VkImageView handle)
{
    const struct resource *view = shadowed_view(fills->commands, handle);
    if (view)
        fills_write_levels(fills, (VkImage)view->parent.resource->object.handle,
                           &view->details.range);
}

static void start(struct command_buffer *commands, VkRect2D area, uint32_t layers)
{
    if ((commands->discards = command_buffer_allocate(commands, sizeof(*commands->discards))))
        *commands->discards = (struct discards){ .area = area, .layers = layers };
}

/* What lies outside the render area is kept, and a level is written if any of it is. */
static void add_use(struct command_buffer *commands, VkImageView handle,
                    const struct attachment_use *use)
{
    struct discards *discards = commands->discards;
    const struct resource *view = shadowed_view(commands, handle);
    struct region region;
    if (!discards || !(use->is_unstored || use->is_unloaded) || !region_of_view(view, &region))
        return;
    const struct resource *image = view->parent.resource;
    region_narrow_to_area(&region, image, discards->area,
                          attachment_layers(discards->layers, use->view_mask));
    const struct interval layers = region.along[AXIS_LAYER];
    if (image->details.dimensions.is_3d || region_is_partial(&region, image) ||
        layers.first >= layers.end)
        return;
    struct discard *discard = discards->first;
    if (!discard || discard->view != handle) {
        if (!(discard = command_buffer_allocate(commands, sizeof(*discard))))
            return;
        *discard = (struct discard){ discards->first, handle, (VkImage)image->object.handle,
                                     .range = { 0, region.along[AXIS_LEVEL].first, 1, layers.first,
                                                layers.end - layers.first } };
        discards->first = discard;
    }
    discard->range.aspectMask |= use->is_unstored ? use->aspect : 0;
    discard->unloaded |= use->is_unloaded ? use->aspect : 0;
}

static void add_dynamic(struct fills *fills, const VkRenderingInfo *info,
                        const VkRenderingAttachmentInfo *attachment, VkImageAspectFlags aspect)
{
    if (!attachment)
        return;
    if (!(info->flags & VK_RENDERING_RESUMING_BIT)) {
        write_view(fills, attachment->imageView);
        if (attachment->resolveMode != VK_RESOLVE_MODE_NONE)
            write_view(fills, attachment->resolveImageView);
    }
    struct attachment_use use = { .view_mask = info->viewMask, .aspect = aspect };
    attachment_use_judge(&use, (struct attachment_ops){ attachment->loadOp, attachment->storeOp,
                                                        attachment->imageLayout });
    add_use(fills->commands, attachment->imageView, &use);
}

/* No command may lie between an instance that is suspended and the one that resumes it. */
void discards_begin(struct command_buffer *commands, const VkRenderingInfo *info)
{
    commands->discards = NULL;
    if (!commands->recorder->state->written.table)
        return;
    if (!(info->flags & VK_RENDERING_SUSPENDING_BIT))
        start(commands, info->renderArea, info->layerCount);
    if (info->flags & VK_RENDERING_RESUMING_BIT)
        discards_note_drawing(commands);
    struct fills fills = { .commands = commands };
    for (uint32_t i = 0; i < info->colorAttachmentCount; i++)
        add_dynamic(&fills, info, &info->pColorAttachments[i], VK_IMAGE_ASPECT_COLOR_BIT);
    add_dynamic(&fills, info, info->pDepthAttachment, VK_IMAGE_ASPECT_DEPTH_BIT);
    add_dynamic(&fills, info, info->pStencilAttachment, VK_IMAGE_ASPECT_STENCIL_BIT);
    fills_end(&fills);
}

void discards_begin_pass(struct command_buffer *commands, const VkRenderPassBeginInfo *info)
{
    struct state *state = commands->recorder->state;
    commands->discards = NULL;
    if (!state->written.table)
        return;
    const struct render_pass *pass = FIND(state, OBJECT_RENDER_PASS, info->renderPass);
    const struct framebuffer *framebuffer = FIND(state, OBJECT_FRAMEBUFFER, info->framebuffer);
    if (!framebuffer) {
        written_excuse_all(&state->written,
                           "all is taken for written, as a framebuffer is not known", true);
        return;
    }
    uint32_t count;
    const VkImageView *views = framebuffer_views(framebuffer, info, &count);
    struct fills fills = { .commands = commands };
    for (uint32_t i = 0; i < count; i++)
        write_view(&fills, views[i]);
    fills_end(&fills);

    start(commands, info->renderArea, framebuffer->layers);
    /* Another subpass may resolve to an attachment. */
    if (pass && pass->subpass_count > 1)
        discards_note_drawing(commands);
    for (uint32_t i = 0; pass && i < pass->order.use_count; i++)
        if (pass->order.uses[i].attachment < count)
            add_use(commands, views[pass->order.uses[i].attachment], &pass->order.uses[i]);
}

void discards_note_drawing(struct command_buffer *commands)
{
    if (commands->discards)
        commands->discards->has_drawn = true;
}

void discards_end(struct command_buffer *commands)
{
    const struct discards *discards = commands->discards;
    struct fills fills = { .commands = commands };
    for (struct discard *each = discards ? discards->first : NULL; each; each = each->next) {
        each->range.aspectMask |= discards->has_drawn ? 0 : each->unloaded;
        fills_discard(&fills, each->image, &each->range);
    }
    fills_end(&fills);
    commands->discards = NULL;
}
