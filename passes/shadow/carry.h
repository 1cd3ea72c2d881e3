/* Carries shadows through all that only moves values: composites, selects, variables, phis, calls
 * and shuffles. */
#ifndef SPVD_PASSES_SHADOW_CARRY_H
#define SPVD_PASSES_SHADOW_CARRY_H

#include "passes/analysis/counted.h"
#include "passes/shadow/tracer.h"

/* At the cursor, where it may branch. For a pointer: that of what it points to. */
void spvd_shadow_of(struct spvd_tracer *t, spvd_id value, struct spvd_shadow *out);
/* A shuffle or a reduction of one word in place of the instruction's value, by that opcode. */
spvd_id spvd_group_word(struct spvd_tracer *t, const uint32_t *inst, uint32_t op, spvd_id word);

/* For the engine. */
void spvd_carry_into_block(struct spvd_tracer *t);
void spvd_carry_before(struct spvd_tracer *t, const uint32_t *inst);
void spvd_carry_after(struct spvd_tracer *t, const uint32_t *inst);
/* loop is NULL unless this is its fast copy, which leads only to the loop itself. */
void spvd_carry_out_of_block(struct spvd_tracer *t, const struct spvd_counted_loop *loop);

#endif
