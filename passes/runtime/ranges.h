/* Whether bytes at a device address lie in one live buffer. */
#ifndef SPVD_PASSES_RUNTIME_RANGES_H
#define SPVD_PASSES_RUNTIME_RANGES_H

#include "passes/runtime/memory.h"

/* True also where the check is off. It tries the range that was last found for pointers like base,
 * and searches if that fails. */
spvd_id spvd_in_live_range(struct spvd_runtime *rt, uint32_t check, spvd_id base,
                           struct spvd_address address, struct spvd_operand size);

#endif
