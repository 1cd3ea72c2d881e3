/* A shader that never ends would never report. So each round of a loop that has no bound starts by
 * reporting what may be owed there. A round without a fault pays one test for that. */
#ifndef SPVD_PASSES_GUARD_HANGS_H
#define SPVD_PASSES_GUARD_HANGS_H

#include "passes/guard/guard.h"

void spvd_hangs_enter_block(struct spvd_guard *g);
void spvd_hangs_follow_call(struct spvd_guard *g, const uint32_t *inst);

#endif
