/* Makes a pointer again from another base address. The members on its way carry the layout and the
 * coherence, so adding their offsets to the address would not do. */
#ifndef SPVD_PASSES_GUARD_CHAINS_H
#define SPVD_PASSES_GUARD_CHAINS_H

#include "passes/guard/guard.h"

/* The access chains from an origin's base to a pointer, last first. */
struct spvd_chains {
    const uint32_t *items[SPVD_MAX_STEPS];
    uint32_t count;
};

/* Returns false if they cannot be repeated. */
bool spvd_chains_list(struct spvd_chains *chains, const struct spvd_module *module,
                      const struct spvd_origin *origin, spvd_id pointer);
/* Each run-time index becomes zero where keeps_indices is false, and always if that is 0. */
spvd_id spvd_chains_repeat(struct spvd_builder *b, const struct spvd_chains *chains, spvd_id base,
                           spvd_id keeps_indices);

#endif
