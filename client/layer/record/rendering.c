#include "rendering.h"

#include "client/layer/report/unchecked.h"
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
    uint32_t earlier_actions; /* how many came before this subpass */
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

/* Only against a transition between subpasses is a use compared that is idle, or is not the first.
 */
static void open_attachment(struct command_buffer *commands, VkImageView handle,
                            const struct attachment_use *use)
{
    struct rendering *rendering = commands->rendering;
    const struct transitions *all =
        rendering->subpasses ? &rendering->subpasses->transitions : NULL;
    const bool follows =
        all && transitions_precede(all, use->subpass, use->attachment, use->aspect);
    const bool precedes =
        all && transitions_follow(all, use->subpass, use->attachment, use->aspect);
    if (use->is_idle && !follows && !precedes)
        return;
    const struct resource *view = FIND(commands->recorder->state, OBJECT_IMAGE_VIEW, handle);
    struct region region;
    struct access *open =
        region_of_view(view, &region) ? command_buffer_allocate(commands, sizeof(*open)) : NULL;
    if (!open)
        return;
    if (use->aspect != VK_IMAGE_ASPECT_COLOR_BIT)
        region.aspects = use->aspect;
    region_narrow_to_area(&region, view->parent.resource, rendering->area,
                          attachment_layers(rendering->layers, use->view_mask));

    const struct usage usage = usage_of(use);
    *open = access_to(view->parent.resource, region, usage.stages, usage.types, usage.flags);
    open->flags |= use->always_writes || !all ? 0 : ACCESS_DEPENDS_ON_DRAWS;
    open->flags |= use->is_idle ? ACCESS_ONLY_MEETS_TRANSITION : 0;
    struct access start = *open;
    start.flags |= ACCESS_STARTS | (use->is_first ? 0 : ACCESS_ONLY_MEETS_TRANSITION);
    if (use->is_first || follows)
        steps_add_access(commands, start);
    open->flags |= ACCESS_ENDS;
    open->next = rendering->open;
    rendering->open = open;
}

/* A draw is taken to write each colour attachment. */
static void close_attachments(struct command_buffer *commands, const char *name)
{
    const bool has_drawn = commands->action_count > commands->rendering->earlier_actions;
    for (struct access *each = commands->rendering->open; each; each = each->next)
        if (has_drawn && each->types == ACCESS(COLOR_ATTACHMENT_WRITE))
            each->flags &= ~(uint32_t)ACCESS_DEPENDS_ON_DRAWS;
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
                              ? command_buffer_allocate(commands, sizeof(struct rendering))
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

/* A dependency is taken to hold for all that came before, and not for its own source alone. One
 * within a subpass only allows barriers there. */
static void wait_for(struct command_buffer *commands, const char *name, uint32_t subpass)
{
    const struct subpasses *subpasses = commands->rendering->subpasses;
    steps_add(commands, STEP_COMMAND, name);
    for (uint32_t i = 0; i < subpasses->dependency_count; i++) {
        const struct subpass_dependency *each = &subpasses->dependencies[i];
        if (each->to == subpass && each->from != subpass)
            steps_add_dependency(commands, dependency_of(each->masks, everywhere));
    }
}

/* A transition lies between the halves of its dependencies, and may take each from another. The
 * transitions of a queue run in order, so the first half may lead to all later ones too. */
static void add_first_half(struct command_buffer *commands, struct masks masks, bool leads_on)
{
    struct dependency half =
        dependency_of((struct masks){ masks.src_stages, masks.src_accesses, 0, 0 }, everywhere);
    half.second.stages |= leads_on ? TRANSITION_STAGE : 0;
    steps_add_dependency(commands, half);
}

static void add_second_half(struct command_buffer *commands, struct masks masks)
{
    struct dependency half =
        dependency_of((struct masks){ 0, 0, masks.dst_stages, masks.dst_accesses }, everywhere);
    half.first.stages = TRANSITION_STAGE;
    steps_add_dependency(commands, half);
}

/* It takes in all texels, whatever the area. */
static void add_transition(struct command_buffer *commands, const struct aspect_layouts *layouts,
                           enum access_flag place)
{
    const struct rendering *rendering = commands->rendering;
    const VkRect2D all = { .extent = { UINT32_MAX, UINT32_MAX } };
    if (layouts->attachment >= rendering->view_count)
        return;
    const struct resource *view =
        FIND(commands->recorder->state, OBJECT_IMAGE_VIEW, rendering->views[layouts->attachment]);
    struct region region;
    if (!region_of_view(view, &region))
        return;
    region.aspects = layouts->aspect;
    region_narrow_to_area(&region, view->parent.resource, all,
                          attachment_layers(rendering->layers, layouts->view_mask));
    steps_add_access(commands, access_to(view->parent.resource, region, TRANSITION_STAGE, 0,
                                         ACCESS_WRITES | place));
}

/* side is ACCESS_STARTS or ACCESS_ENDS. Returns whether these pass order on to, or from, a
 * transition between subpasses. */
static bool add_outer_transitions(struct command_buffer *commands, enum access_flag side)
{
    const struct transitions *all = &commands->rendering->subpasses->transitions;
    bool has_inner = false;
    for (size_t i = 0; i < all->aspect_count; i++) {
        const struct aspect_layouts *layouts = &all->aspects[i];
        if (side == ACCESS_STARTS ? layouts->changes_before : layouts->changes_after) {
            add_transition(commands, layouts, side);
            has_inner |= layouts->latest != NULL;
        }
    }
    return has_inner;
}

/* Any dependency from outside may be the one that the first transitions follow. What it orders
 * beside them has to wait for its own subpass. */
static void leave_initial_layouts(struct command_buffer *commands, const char *name)
{
    const struct subpasses *subpasses = commands->rendering->subpasses;
    steps_add(commands, STEP_COMMAND, name);
    const bool has_inner = add_outer_transitions(commands, ACCESS_STARTS);
    for (uint32_t i = 0; i < subpasses->dependency_count; i++)
        if (subpasses->dependencies[i].from == VK_SUBPASS_EXTERNAL)
            add_first_half(commands, subpasses->dependencies[i].masks, has_inner);
}

static void enter_final_layouts(struct command_buffer *commands)
{
    const struct subpasses *subpasses = commands->rendering->subpasses;
    const bool has_inner = add_outer_transitions(commands, ACCESS_ENDS);
    for (uint32_t i = 0; has_inner && i < subpasses->dependency_count; i++)
        if (subpasses->dependencies[i].to == VK_SUBPASS_EXTERNAL)
            add_second_half(commands, subpasses->dependencies[i].masks);
}

/* The transitions into this subpass, as one. Its subpass is 0 if there are none. */
static struct transition change_layouts(struct command_buffer *commands, const char *name)
{
    const struct transitions *all = &commands->rendering->subpasses->transitions;
    struct transition span = { .since = UINT32_MAX };
    for (size_t i = 0; i < all->between_count; i++) {
        const struct transition *each = &all->between[i];
        if (each->subpass != commands->rendering->subpass)
            continue;
        if (!span.subpass)
            steps_add(commands, STEP_COMMAND, name);
        add_transition(commands, each->of, ACCESS_IS_BETWEEN_SUBPASSES);
        span = (struct transition){ NULL, MIN(span.since, each->since), each->subpass,
                                    MAX(span.until, each->until) };
    }
    return span;
}

/* A transition follows the dependencies from each subpass with the old layout, and precedes those
 * to each with the new one. It is taken to follow the latter's sources too. */
static void wait_for_subpass(struct command_buffer *commands, const char *name)
{
    const struct subpasses *subpasses = commands->rendering->subpasses;
    const struct transition span = change_layouts(commands, name);
    const struct subpass_dependency *first = subpasses->dependencies,
                                    *end = first + (span.subpass ? subpasses->dependency_count : 0);
    for (const struct subpass_dependency *each = first; each < end; each++)
        if ((each->from >= span.since && each->from < span.subpass) ||
            (each->to >= span.subpass && each->to <= span.until && each->from != each->to))
            add_first_half(commands, each->masks, true);
    wait_for(commands, name, commands->rendering->subpass);
    for (const struct subpass_dependency *each = first; each < end; each++)
        if (each->to >= span.subpass && each->to <= span.until)
            add_second_half(commands, each->masks);
}

static void start_subpass(struct command_buffer *commands, const char *name)
{
    struct rendering *rendering = commands->rendering;
    rendering->earlier_actions = commands->action_count;
    wait_for_subpass(commands, name);
    steps_add(commands, STEP_COMMAND, name);
    for (uint32_t i = 0; i < rendering->subpasses->use_count; i++) {
        const struct attachment_use *use = &rendering->subpasses->uses[i];
        if (use->subpass == rendering->subpass && use->attachment < rendering->view_count)
            open_attachment(commands, rendering->views[use->attachment], use);
    }
}

static void count_what_is_left_out(const struct subpasses *subpasses)
{
    if (transitions_are_incomplete(&subpasses->transitions))
        count_unchecked(UNCHECKED_DETAILS,
                        "hazards are not looked for in a layout transition of an attachment that "
                        "may alias, or that no subpass uses",
                        1);
    if (subpasses->resolves_depth)
        count_unchecked(UNCHECKED_DETAILS,
                        "hazards are not looked for in a subpass's resolve of depth or stencil", 1);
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
            ? command_buffer_allocate(commands, sizeof(*rendering) + count * sizeof(VkImageView))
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
    count_what_is_left_out(&pass->order);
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
        enter_final_layouts(commands);
    }
    commands->rendering = NULL;
}
