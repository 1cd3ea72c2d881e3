/* Works out which outputs of a draw's fragment shader its attachments take. What is not certain
 * counts as not taken. */
#ifndef SPVD_LAYER_RECORD_FRAGMENT_OUTPUTS_H
#define SPVD_LAYER_RECORD_FRAGMENT_OUTPUTS_H

#include "client/layer/shaders/executables.h"

/* What the program has set in a command buffer. */
struct fragment_outputs {
    uint32_t colours[COLOUR_PIECES];
    struct attachments rendering; /* of the last dynamic rendering */
    bool has_locations;           /* or else each of those has the location of its index */
    uint32_t locations[SPVD_COLOUR_LOCATIONS];
};

void fragment_outputs_begin(struct fragment_outputs *outputs, struct state *state,
                            const VkRenderingInfo *info);
/* For a secondary command buffer that continues a render pass. */
void fragment_outputs_inherit(struct fragment_outputs *outputs,
                              const VkCommandBufferInheritanceInfo *info);
/* info may be NULL. */
void fragment_outputs_locate(struct fragment_outputs *outputs,
                             const VkRenderingAttachmentLocationInfo *info);

static inline void fragment_outputs_set(struct fragment_outputs *outputs, enum colour_piece piece,
                                        uint32_t attachment, VkColorComponentFlags components)
{
    outputs->colours[piece] &= ~colours_at(attachment, 0xf);
    outputs->colours[piece] |= colours_at(attachment, components);
}

/* owner holds the fragment shader, and dynamic_traits are the command buffer's enum draw_trait. */
void fragment_outputs_describe(const struct fragment_outputs *outputs,
                               const struct executable *owner, uint32_t dynamic_traits,
                               struct spvd_command_state *state);

#endif
