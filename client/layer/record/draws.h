/* Chooses, for each draw, among the variants of its pipeline. */
#ifndef SPVD_LAYER_RECORD_DRAWS_H
#define SPVD_LAYER_RECORD_DRAWS_H

#include "bindings.h"

struct draws {
    uint32_t active_queries;           /* one more if a primary command buffer's may be */
    uint32_t states[TEST_STATE_COUNT]; /* as the program last set them */
};

/* Before a draw. True if the caller is to record it once more, and then call draws_end_probe(). */
bool draws_begin_probe(const struct draws *draws, struct bindings *bindings);
void draws_end_probe(const struct draws *draws, struct bindings *bindings);

/* Before a command that needs the program's own pipeline. */
void draws_bind_own(struct bindings *bindings);

#endif
