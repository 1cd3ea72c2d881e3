#include "transitions.h"

#include "client/layer/vk/formats.h"

#include <stdlib.h>

/* Each attachment has this many entries, of which the last is for stencil. */
enum { ASPECTS = 2 };

/* Several names stand for the same layout of one aspect, and between those nothing changes. */
static VkImageLayout plain_layout(VkImageLayout layout, VkImageAspectFlags aspect)
{
    const bool is_depth = aspect == VK_IMAGE_ASPECT_DEPTH_BIT;
    switch (layout) {
    case VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL:
    case VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL:
    case VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_OPTIMAL:
    case VK_IMAGE_LAYOUT_STENCIL_ATTACHMENT_OPTIMAL:
        return VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL;
    case VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL:
    case VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL:
    case VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL:
        return VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL;
    case VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL:
        return aspect == VK_IMAGE_ASPECT_COLOR_BIT ? VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL : layout;
    case VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL:
        return is_depth ? VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL : VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL;
    case VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_STENCIL_READ_ONLY_OPTIMAL:
        return is_depth ? VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL : VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL;
    default:
        return layout;
    }
}

bool layout_is_read_only(VkImageLayout layout, VkImageAspectFlags aspect)
{
    return layout == VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL ||
           plain_layout(layout, aspect) == VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL;
}

static VkImageLayout layout_of(struct layout_pair layouts, VkImageAspectFlags aspect)
{
    return plain_layout(aspect == VK_IMAGE_ASPECT_STENCIL_BIT ? layouts.stencil : layouts.main,
                        aspect);
}

bool transitions_init(struct transitions *all, uint32_t attachment_count, uint32_t subpass_count)
{
    const size_t count = ASPECTS * (size_t)attachment_count;
    *all = (struct transitions){
        .aspects = calloc(count + 1, sizeof(*all->aspects)),
        .between = calloc(count + 1, ((size_t)subpass_count + 1) * sizeof(*all->between)),
        .aspect_count = count,
    };
    return all->aspects && all->between;
}

void transitions_finish(struct transitions *all)
{
    free(all->aspects);
    free(all->between);
}

void transitions_describe(struct transitions *all, uint32_t attachment, VkFormat format,
                          VkAttachmentDescriptionFlags flags, struct layout_pair initial,
                          struct layout_pair final)
{
    const VkImageAspectFlags stencil = VK_IMAGE_ASPECT_STENCIL_BIT;
    for (size_t i = 0; i < ASPECTS; i++) {
        const VkImageAspectFlags aspect = format_aspects(format) & (i ? stencil : ~stencil);
        all->aspects[ASPECTS * (size_t)attachment + i] = (struct aspect_layouts){
            .attachment = attachment,
            .aspect = aspect,
            .may_alias = flags & VK_ATTACHMENT_DESCRIPTION_MAY_ALIAS_BIT,
            .layout = layout_of(initial, aspect),
            .final = layout_of(final, aspect),
        };
    }
}

/* A driver that tells two read-only layouts apart has to order their transition itself. */
static bool is_change(const struct aspect_layouts *own, VkImageLayout layout)
{
    return layout != own->layout && !(layout_is_read_only(layout, own->aspect) &&
                                      layout_is_read_only(own->layout, own->aspect));
}

static void refer(struct transitions *all, struct aspect_layouts *own, uint32_t subpass,
                  VkImageLayout layout)
{
    if (!own->is_used) {
        own->changes_before = layout != own->layout;
        own->since = subpass;
    } else if (subpass != own->last && is_change(own, layout)) {
        all->has_aliased |= own->may_alias;
        if (!own->may_alias) {
            own->latest = &all->between[all->between_count++];
            *own->latest = (struct transition){ own, own->since, subpass, subpass };
        }
        own->since = subpass;
    }
    if (own->latest)
        own->latest->until = subpass;
    own->is_used = true;
    own->last = subpass;
    own->layout = layout;
    own->changes_after = layout != own->final;
}

void transitions_refer(struct transitions *all, uint32_t subpass, uint32_t view_mask,
                       uint32_t attachment, struct layout_pair layouts)
{
    for (size_t i = 0; attachment < all->aspect_count / ASPECTS && i < ASPECTS; i++) {
        struct aspect_layouts *own = &all->aspects[ASPECTS * (size_t)attachment + i];
        own->view_mask |= view_mask;
        if (own->aspect)
            refer(all, own, subpass, layout_of(layouts, own->aspect));
    }
}

static bool is_of(const struct transition *transition, uint32_t attachment,
                  VkImageAspectFlags aspect)
{
    return transition->of->attachment == attachment && transition->of->aspect == aspect;
}

bool transitions_precede(const struct transitions *all, uint32_t subpass, uint32_t attachment,
                         VkImageAspectFlags aspect)
{
    for (size_t i = 0; i < all->between_count; i++)
        if (is_of(&all->between[i], attachment, aspect) && all->between[i].subpass <= subpass)
            return true;
    return false;
}

bool transitions_follow(const struct transitions *all, uint32_t subpass, uint32_t attachment,
                        VkImageAspectFlags aspect)
{
    for (size_t i = 0; i < all->between_count; i++)
        if (is_of(&all->between[i], attachment, aspect) && all->between[i].subpass > subpass)
            return true;
    return false;
}

bool transitions_are_incomplete(const struct transitions *all)
{
    for (size_t i = 0; i < all->aspect_count; i++) {
        const struct aspect_layouts *own = &all->aspects[i];
        if (own->aspect && !own->is_used && own->layout != own->final)
            return true;
    }
    return all->has_aliased;
}
