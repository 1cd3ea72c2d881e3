/* Asks the checks about an instruction, and emits it under one guard. */
#ifndef SPVD_PASSES_GUARD_REWRITE_H
#define SPVD_PASSES_GUARD_REWRITE_H

#include "passes/guard/guard.h"

void spvd_guard_instruction(struct spvd_guard *g, const uint32_t *inst);
/* For an instruction that passes a sampled image on, and must share a block with it. */
void spvd_keep_handles_near(struct spvd_guard *g, const uint32_t *inst);

#endif
