/* A NaN shows in its own bits, so arithmetic needs no shadow beside it. Only where a value is
 * carried, or gets out, is it tested, and if it is not finite a branch searches for its maker among
 * the instructions since the last such test.
 *
 * The search computes those again, from copies that the driver cannot tell from other values. Any
 * new use of their own results could keep it from fusing a product with a sum. */
#ifndef SPVD_PASSES_SHADOW_SEARCH_H
#define SPVD_PASSES_SHADOW_SEARCH_H

#include "passes/shadow/tracer.h"

/* For the rules. The first is for each instruction, before the walk. */
void spvd_search_note_sum(struct spvd_tracer *t, const uint32_t *inst);
bool spvd_search_defer(struct spvd_tracer *t, const uint32_t *inst);
void spvd_search_settle(struct spvd_tracer *t, spvd_id value, struct spvd_shadow *out);

/* The shadow of the halves that the current instruction makes of 32-bit floats. */
void spvd_search_narrowed(struct spvd_tracer *t, spvd_id value, struct spvd_shadow *out);
/* Before a store of floats to shared memory. */
void spvd_search_shared(struct spvd_tracer *t, const uint32_t *store);

#endif
