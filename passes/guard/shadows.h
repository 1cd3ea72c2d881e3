/* Where a pointer, handle or tensor layout is chosen at run time, what is known about it travels
 * beside it in a private variable: through phis, calls, returns and local variables. Shaders do not
 * recurse, so one variable for each of those will do. */
#ifndef SPVD_PASSES_GUARD_SHADOWS_H
#define SPVD_PASSES_GUARD_SHADOWS_H

#include "passes/guard/guard.h"

void spvd_shadows_enter_function(struct spvd_guard *g);
void spvd_shadows_enter_block(struct spvd_guard *g);
void spvd_shadows_leave_block(struct spvd_guard *g);
/* Of a call, a select, a tensor load, or a load or store through an SPVD_KIND_INDIRECT. */
void spvd_shadows_follow(struct spvd_guard *g, const uint32_t *inst);

#endif
