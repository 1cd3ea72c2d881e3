/* Chooses, for each draw, among the variants of its pipeline or its shader objects. */
#ifndef SPVD_LAYER_RECORD_DRAWS_H
#define SPVD_LAYER_RECORD_DRAWS_H

#include "bindings.h"
#include "fragment_outputs.h"

/* What the program has set in a command buffer. */
struct draws {
    uint32_t traits;         /* enum draw_trait */
    uint32_t active_queries; /* one more if a primary command buffer's may be */
    uint32_t colour_mask_count;
    VkColorComponentFlags colour_masks[MOST_COLOUR_MASKS];
    struct fragment_outputs outputs;
};

/* Before a draw. True if the caller is to record it once more, and then call draws_end_probe(). */
bool draws_begin_probe(const struct draws *draws, struct bindings *bindings);
void draws_end_probe(const struct draws *draws, struct bindings *bindings);

/* Before a command that needs the program's own shaders to be bound. */
void draws_bind_own(struct bindings *bindings);
/* Comes first: no other variant takes the place of the plain one. */
void draws_choose_plain(struct bindings *bindings, bool is_plain);

#endif
