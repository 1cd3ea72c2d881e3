/* NVIDIA's driver can compile `for (uint i = n; i <= n; i--)` wrongly where it sees that the
 * counter starts at its limit, and added code in the loop may lead it there. So the limit is
 * disguised. */
#ifndef SPVD_PASSES_GUARD_COUNTDOWNS_H
#define SPVD_PASSES_GUARD_COUNTDOWNS_H

#include "passes/guard/guard.h"

/* For any instruction. It changes an unsigned comparison of a falling counter with a variable. */
void spvd_disguise_limit(struct spvd_guard *g, const uint32_t *inst);

#endif
