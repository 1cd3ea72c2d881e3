#include "rendering.h"

#include "client/layer/state/attachments.h"
#include "client/run/settings.h"
#include "common/macros.h"

#include <string.h>

#define TEST_STAGES (STAGE(EARLY_FRAGMENT_TESTS) | STAGE(LATE_FRAGMENT_TESTS))

struct rendering {
    VkRect2D area;
    uint32_t layers;
    struct access *open; /* the attachments of the current subpass */
    bool suspends;

    /* Of a render pass object. */
    const struct subpasses *subpasses;
    uint32_t subpass, view_count;
    VkImageView views[];
};

static struct usage usage_of(const struct attachment_use *use)
{
    const bool is_colour = use->aspect == VK_IMAGE_ASPECT_COLOR_BIT;
    struct usage usage = { .flags = use->writes ? ACCESS_WRITES : 0 };
    if (is_colour || use->resolves) {
        usage.stages = STAGE(COLOR_ATTACHMENT_OUTPUT);
        usage.types = use->writes ? ACCESS(COLOR_ATTACHMENT_WRITE) : ACCESS(COLOR_ATTACHMENT_READ);
    }
    if (!is_colour) {
        usage.stages |= TEST_STAGES;
        usage.types |= use->writes ? ACCESS(DEPTH_STENCIL_ATTACHMENT_WRITE)
                                   : ACCESS(DEPTH_STENCIL_ATTACHMENT_READ);
    }
    return usage;
}

static void open_attachment(struct command_buffer *commands, VkImageView handle,
                            const struct attachment_use *use)
{
    struct rendering *rendering = commands->rendering;
    const struct resource *view = FIND(commands->recorder->state, OBJECT_IMAGE_VIEW, handle);
    struct region region;
    struct access *open =
        region_of_view(view, &region) ? steps_allocate(commands, sizeof(*open)) : NULL;
    if (!open)
        return;
    if (use->aspect != VK_IMAGE_ASPECT_COLOR_BIT)
        region.aspects = use->aspect;
    region_narrow_to_area(&region, view->parent.resource, rendering->area,
                          attachment_layers(rendering->layers, use->view_mask));

    const struct usage usage = usage_of(use);
    *open = access_to(view->parent.resource, region, usage.stages, usage.types, usage.flags);
    struct access start = *open;
    start.flags |= ACCESS_STARTS;
    if (use->is_first)
        steps_add_access(commands, start);
    open->flags |= ACCESS_ENDS;
    open->next = rendering->open;
    rendering->open = open;
}

static void close_attachments(struct command_buffer *commands, const char *name)
{
    struct step *step = steps_add(commands, STEP_COMMAND, name);
    if (step)
        step->accesses = commands->rendering->open;
    commands->rendering->open = NULL;
}

static void open_dynamic(struct command_buffer *commands, const VkRenderingInfo *info,
                         const VkRenderingAttachmentInfo *attachment, VkImageAspectFlags aspect)
{
    if (!attachment || !attachment->imageView)
        return;
    struct attachment_use use = { .view_mask = info->viewMask,
                                  .aspect = aspect,
                                  .is_first = !(info->flags & VK_RENDERING_RESUMING_BIT) };
    if (attachment_use_judge(&use, (struct attachment_ops){ attachment->loadOp, attachment->storeOp,
                                                            attachment->imageLayout }))
        open_attachment(commands, attachment->imageView, &use);
    use.writes = use.resolves = true;
    if (attachment->resolveMode != VK_RESOLVE_MODE_NONE)
        open_attachment(commands, attachment->resolveImageView, &use);
}

/* A device group may give each of its devices an area of its own, and leave this one empty. */
void rendering_begin(struct command_buffer *commands, const VkRenderingInfo *info)
{
    commands->rendering = steps_add(commands, STEP_COMMAND, "vkCmdBeginRendering")
                              ? steps_allocate(commands, sizeof(struct rendering))
                              : NULL;
    if (!commands->rendering)
        return;
    commands->rendering->area = info->renderArea;
    commands->rendering->layers = info->layerCount;
    commands->rendering->suspends = info->flags & VK_RENDERING_SUSPENDING_BIT;
    for (uint32_t i = 0; i < info->colorAttachmentCount; i++)
        open_dynamic(commands, info, &info->pColorAttachments[i], VK_IMAGE_ASPECT_COLOR_BIT);
    open_dynamic(commands, info, info->pDepthAttachment, VK_IMAGE_ASPECT_DEPTH_BIT);
    open_dynamic(commands, info, info->pStencilAttachment, VK_IMAGE_ASPECT_STENCIL_BIT);
}

/* A dependency is taken to hold for all that came before, and not for its own source alone. */
static void wait_for(struct command_buffer *commands, const char *name, uint32_t subpass)
{
    const struct subpasses *subpasses = commands->rendering->subpasses;
    steps_add(commands, STEP_COMMAND, name);
    for (uint32_t i = 0; i < subpasses->dependency_count; i++)
        if (subpasses->dependencies[i].subpass == subpass)
            steps_add_dependency(commands,
                                 dependency_of(subpasses->dependencies[i].masks, everywhere));
}

/* side is ACCESS_STARTS or ACCESS_ENDS. A transition takes in all texels, whatever the area. */
static void add_transitions(struct command_buffer *commands, enum access_flag side)
{
    const struct rendering *rendering = commands->rendering;
    const VkRect2D all = { .extent = { UINT32_MAX, UINT32_MAX } };
    for (uint32_t i = 0; i < MIN(rendering->subpasses->attachment_count, rendering->view_count);
         i++) {
        const struct attachment_layouts *layouts = &rendering->subpasses->layouts[i];
        const struct resource *view =
            FIND(commands->recorder->state, OBJECT_IMAGE_VIEW, rendering->views[i]);
        struct region region;
        if (!(side == ACCESS_STARTS ? layouts->changes_before : layouts->changes_after) ||
            !region_of_view(view, &region))
            continue;
        region.aspects = layouts->aspects;
        region_narrow_to_area(&region, view->parent.resource, all,
                              attachment_layers(rendering->layers, layouts->view_mask));
        steps_add_access(commands, access_to(view->parent.resource, region, TRANSITION_STAGE, 0,
                                             ACCESS_WRITES | side));
    }
}

/* Any dependency from outside may be the one that the first transitions follow. What it orders
 * beside them has to wait for its own subpass. */
static void leave_initial_layouts(struct command_buffer *commands, const char *name)
{
    const struct subpasses *subpasses = commands->rendering->subpasses;
    steps_add(commands, STEP_COMMAND, name);
    add_transitions(commands, ACCESS_STARTS);
    for (uint32_t i = 0; i < subpasses->dependency_count; i++) {
        const struct masks *masks = &subpasses->dependencies[i].masks;
        if (subpasses->dependencies[i].is_from_outside)
            steps_add_dependency(
                commands,
                dependency_of((struct masks){ masks->src_stages, masks->src_accesses, 0, 0 },
                              everywhere));
    }
}

static void start_subpass(struct command_buffer *commands, const char *name)
{
    const struct rendering *rendering = commands->rendering;
    wait_for(commands, name, rendering->subpass);
    steps_add(commands, STEP_COMMAND, name);
    for (uint32_t i = 0; i < rendering->subpasses->use_count; i++) {
        const struct attachment_use *use = &rendering->subpasses->uses[i];
        if (use->subpass == rendering->subpass && use->attachment < rendering->view_count)
            open_attachment(commands, rendering->views[use->attachment], use);
    }
}

/* The dependencies of a render pass that is not known may be any. */
static void order_all(struct command_buffer *commands, const char *name)
{
    const struct masks all = { STAGE(ALL_COMMANDS), UINT64_MAX, STAGE(ALL_COMMANDS), UINT64_MAX };
    if (steps_add(commands, STEP_COMMAND, name))
        steps_add_dependency(commands, dependency_of(all, everywhere));
}

void rendering_begin_pass(struct command_buffer *commands, const char *name,
                          const VkRenderPassBeginInfo *info)
{
    if (!settings.finds_hazards)
        return;
    struct state *state = commands->recorder->state;
    const struct render_pass *pass = FIND(state, OBJECT_RENDER_PASS, info->renderPass);
    const struct framebuffer *framebuffer = FIND(state, OBJECT_FRAMEBUFFER, info->framebuffer);
    uint32_t count = 0;
    const VkImageView *views = framebuffer ? framebuffer_views(framebuffer, info, &count) : NULL;
    struct rendering *rendering = commands->rendering =
        pass && pass->order.uses && framebuffer
            ? steps_allocate(commands, sizeof(*rendering) + count * sizeof(VkImageView))
            : NULL;
    if (!rendering) {
        order_all(commands, name);
        return;
    }
    *rendering = (struct rendering){ .area = info->renderArea,
                                     .layers = framebuffer->layers,
                                     .subpasses = &pass->order,
                                     .view_count = count };
    memcpy(rendering->views, views, count * sizeof(VkImageView));
    leave_initial_layouts(commands, name);
    start_subpass(commands, name);
}

void rendering_next_subpass(struct command_buffer *commands, const char *name)
{
    if (!commands->rendering || !commands->rendering->subpasses) {
        order_all(commands, name);
        return;
    }
    close_attachments(commands, name);
    commands->rendering->subpass++;
    start_subpass(commands, name);
}

void rendering_end(struct command_buffer *commands, const char *name)
{
    /* It makes the attachments' writes available, to whatever waits for all that came before. */
    const struct masks implicit = { STAGE(ALL_COMMANDS),
                                    ACCESS(COLOR_ATTACHMENT_WRITE) |
                                        ACCESS(DEPTH_STENCIL_ATTACHMENT_WRITE),
                                    0, 0 };
    if (!commands->rendering) {
        order_all(commands, name);
        return;
    }
    if (!commands->rendering->suspends)
        close_attachments(commands, name);
    if (commands->rendering->subpasses) {
        wait_for(commands, name, VK_SUBPASS_EXTERNAL);
        steps_add_dependency(commands, dependency_of(implicit, everywhere));
        add_transitions(commands, ACCESS_ENDS);
    }
    commands->rendering = NULL;
}
