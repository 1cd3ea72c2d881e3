/* Keeps a driver from unrolling the loops in which a check adds much code to each access. Kernels
 * ask for hundreds of copies, and would take minutes to compile. */
#ifndef SPVD_PASSES_GUARD_ROLLED_LOOPS_H
#define SPVD_PASSES_GUARD_ROLLED_LOOPS_H

#include "passes/guard/guard.h"

/* Those around the cursor, and around every call of this function. */
void spvd_keep_loops_rolled(struct spvd_guard *g);

/* For the walk. */
void spvd_rolled_loops_follow_call(struct spvd_guard *g, const uint32_t *call);
void spvd_rolled_loops_leave_function(struct spvd_guard *g);

#endif
