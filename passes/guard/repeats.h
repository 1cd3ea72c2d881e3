/* A site keeps the values of one fault. One that can run again on another descriptor or address
 * would overwrite them, so its fault is reported first: at the header of the loop that changes what
 * it uses, or else before each call of its function. */
#ifndef SPVD_PASSES_GUARD_REPEATS_H
#define SPVD_PASSES_GUARD_REPEATS_H

#include "passes/guard/guard.h"

/* Not for a header that reports all that is pending anyway. */
void spvd_repeats_enter_block(struct spvd_guard *g);
void spvd_repeats_follow_call(struct spvd_guard *g, const uint32_t *inst);
/* After the sites of a probe have been listed, from that row on. */
void spvd_repeats_follow_probe(struct spvd_guard *g, const struct spvd_probe *probe,
                               uint32_t first_row);

#endif
