/* A shader that never ends would never report. So each round of a loop that has no bound starts by
 * reporting the faults that may be pending there. That costs a round without a fault one test. */
#ifndef SPVD_PASSES_GUARD_HANGS_H
#define SPVD_PASSES_GUARD_HANGS_H

#include "passes/guard/guard.h"

/* Returns whether the block reports. */
bool spvd_hangs_enter_block(struct spvd_guard *g);
void spvd_hangs_follow_call(struct spvd_guard *g, const uint32_t *inst);

#endif
