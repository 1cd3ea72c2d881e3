/* What the attachments of a subpass, or of dynamic rendering, keep of a fragment. */
#ifndef SPVD_LAYER_STATE_ATTACHMENTS_H
#define SPVD_LAYER_STATE_ATTACHMENTS_H

#include "client/layer/vk/formats.h"
#include "subpasses.h"

#include <spvd/shader.h>

/* A mask of colours has four bits for each attachment, in the order of VkColorComponentFlags. Those
 * beyond SPVD_COLOUR_LOCATIONS are not followed. */
static inline uint32_t colours_at(uint32_t attachment, VkColorComponentFlags components)
{
    return attachment < SPVD_COLOUR_LOCATIONS ? (components & 0xf) << 4 * attachment : 0;
}

struct attachments {
    uint32_t colours, halves; /* masks of colours */
    bool has_depth;
    bool is_coloured; /* it has a colour attachment, of any format */
    bool has_depth_stencil;
};

static inline void attachments_add_colour(struct attachments *all, uint32_t index, VkFormat format)
{
    const struct attachment_format kept = format_as_attachment(format);
    all->is_coloured |= format != VK_FORMAT_UNDEFINED;
    all->colours |= colours_at(index, kept.components);
    all->halves |= kept.has_halves ? colours_at(index, kept.components) : 0;
}

struct render_pass {
    struct object object;
    struct subpasses order;
    bool has_several_views;
    uint32_t subpass_count;
    struct attachments subpasses[];
};

#endif
