/* The state that decides which of a fragment's colours reach their attachments. Each piece is fixed
 * by the pipeline, or is dynamic. */
#ifndef SPVD_LAYER_SHADERS_COLOUR_STATE_H
#define SPVD_LAYER_SHADERS_COLOUR_STATE_H

#include "client/layer/state/attachments.h"

/* Each is a mask of colours. */
enum colour_piece {
    COLOURS_IN_WRITE_MASK,
    COLOURS_DISABLED,
    COLOURS_BLENDED,
    COLOURS_IGNORED_IF_BLENDED,
    COLOURS_UNDER_LOGIC_OP, /* some of which ignore the fragment */
    COLOURS_SET_TO_ONE,
    COLOUR_PIECES,
};
#define ALL_ALPHAS 0x88888888U

/* All zeros lets no colour through. */
struct colour_state {
    uint32_t fixed[COLOUR_PIECES];
    uint32_t dynamic;  /* a bit for each piece */
    bool has_subpass;  /* or else a draw has only those attachments that its command buffer has */
    bool is_discarded; /* before it is rasterized, so the rest was not read */
    struct attachments made_for;
};

/* That of a shader object, which fits any attachments. */
#define DYNAMIC_COLOUR_STATE                                                                       \
    ((struct colour_state){ .dynamic = (1U << COLOUR_PIECES) - 1,                                  \
                            .made_for = { UINT32_MAX, UINT32_MAX, .has_depth = true } })

/* The components of a fragment that a blend has no use for. */
VkColorComponentFlags ignored_by_blend(const VkColorBlendEquationEXT *equation);

/* A pipeline takes this from each of its libraries, and then from its own parts. */
void colour_state_inherit(struct colour_state *colours, const struct colour_state *library,
                          VkGraphicsPipelineLibraryFlagsEXT library_parts);
void colour_state_read(struct colour_state *colours, struct state *state,
                       const VkGraphicsPipelineCreateInfo *info,
                       VkGraphicsPipelineLibraryFlagsEXT own_parts);

#endif
