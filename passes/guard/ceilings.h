/* The most that an index can be, as code over constants alone. A driver works that out once the
 * shader is specialized, and drops a guard that it shows to be needless. */
#ifndef SPVD_PASSES_GUARD_CEILINGS_H
#define SPVD_PASSES_GUARD_CEILINGS_H

#include "passes/guard/guard.h"

/* Without a sign, at the cursor. It is 0 outside a tensor's decode function: only there does one
 * guard cost more than this code, as a driver copies it for each element. */
spvd_id spvd_ceiling_of(struct spvd_guard *g, spvd_id index);

#endif
