/* The layout transitions that a render pass makes of its attachments. */
#ifndef SPVD_LAYER_STATE_TRANSITIONS_H
#define SPVD_LAYER_STATE_TRANSITIONS_H

#include "client/layer/vk/api.h"

#include <stdbool.h>

struct layout_pair {
    VkImageLayout main, stencil;
};

/* One aspect of one attachment. */
struct aspect_layouts {
    uint32_t attachment, view_mask;
    VkImageAspectFlags aspect; /* 0 if the format lacks it */
    bool is_used, may_alias;
    bool changes_before, changes_after; /* its first subpass, and its last */

    /* These follow the references as they are added. */
    VkImageLayout layout, final;
    uint32_t since, last;      /* the first subpass that has this layout, and the latest */
    struct transition *latest; /* or NULL */
};

/* One between two subpasses. */
struct transition {
    const struct aspect_layouts *of;
    uint32_t since;          /* the first subpass that has the old layout */
    uint32_t subpass, until; /* the first and the last that have the new one */
};

struct transitions {
    struct aspect_layouts *aspects;
    struct transition *between;
    size_t aspect_count, between_count;
    bool has_aliased; /* one between subpasses is left out, as its attachment may alias another */
};

bool layout_is_read_only(VkImageLayout layout, VkImageAspectFlags aspect);

/* False if memory ran out; it has to be finished either way. */
bool transitions_init(struct transitions *all, uint32_t attachment_count, uint32_t subpass_count);
void transitions_finish(struct transitions *all);
void transitions_describe(struct transitions *all, uint32_t attachment, VkFormat format,
                          VkAttachmentDescriptionFlags flags, struct layout_pair initial,
                          struct layout_pair final);
/* In the order of subpasses. attachment may be VK_ATTACHMENT_UNUSED. */
void transitions_refer(struct transitions *all, uint32_t subpass, uint32_t view_mask,
                       uint32_t attachment, struct layout_pair layouts);

/* Whether one between subpasses comes before that subpass, or after it. */
bool transitions_precede(const struct transitions *all, uint32_t subpass, uint32_t attachment,
                         VkImageAspectFlags aspect);
bool transitions_follow(const struct transitions *all, uint32_t subpass, uint32_t attachment,
                        VkImageAspectFlags aspect);
/* Whether some are left out: those of an attachment that may alias, or that no subpass uses. */
bool transitions_are_incomplete(const struct transitions *all);

#endif
