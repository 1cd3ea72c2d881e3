/* Asks the checks about an instruction, and emits it under one guard. */
#ifndef SPVD_PASSES_GUARD_REWRITE_H
#define SPVD_PASSES_GUARD_REWRITE_H

#include "passes/guard/guard.h"

void spvd_guard_instruction(struct spvd_guard *g, const uint32_t *inst);
/* The same for a load, whose result is left undefined. Returns the value, in its spvd_phi_type. */
spvd_id spvd_guard_read(struct spvd_guard *g, const uint32_t *load);
/* For an instruction that passes a sampled image on, and must share a block with it. */
void spvd_keep_handles_near(struct spvd_guard *g, const uint32_t *inst);

#endif
