/* A loop's fast copy has no guards, but carries shadows like the loop itself. The code for them is
 * built from the loop's own ids, and those are then replaced by the copy's. */
#ifndef SPVD_PASSES_SHADOW_LOOP_COPIES_H
#define SPVD_PASSES_SHADOW_LOOP_COPIES_H

#include "passes/guard/forecast.h"

/* What the walk had when the copy began, and what the copy's blocks have become. */
struct spvd_copy_state {
    uint32_t number; /* of the copy that is being emitted, or 0 */
    uint32_t count;
    uint32_t rpo, copied, first_word;
    const uint32_t *line;
    const uint32_t *scanned; /* for lines, up to here */
    uint32_t label;          /* the current block's, as an index into the loop's instructions */
    spvd_id last_labels[SPVD_MAX_LOOP_INSTRUCTIONS];
};

/* Puts the walk at the copied instruction. Returns where the code that follows starts. */
uint32_t spvd_copy_enter(struct spvd_guard *g, struct spvd_copy_state *state,
                         const struct spvd_copied *at);
/* Replaces the ids in that code. After the last instruction, it puts the walk back. */
void spvd_copy_leave(struct spvd_guard *g, struct spvd_copy_state *state,
                     const struct spvd_copied *at, uint32_t first_word);

#endif
