/* Whether bytes at a device address lie in one live buffer. */
#ifndef SPVD_PASSES_GUARD_RANGES_H
#define SPVD_PASSES_GUARD_RANGES_H

#include "passes/guard/guard.h"

struct spvd_address {
    spvd_id low, high;
};

struct spvd_address spvd_address_split(struct spvd_builder *b, spvd_id pair);
spvd_id spvd_address_join(struct spvd_builder *b, struct spvd_address address);
/* op is OpIAddCarry or OpISubBorrow. */
struct spvd_address spvd_address_move(struct spvd_builder *b, uint32_t op,
                                      struct spvd_address address, spvd_id bytes);

/* True also where the check is off. It tries the range that was last found for pointers like base,
 * and searches if that fails. */
spvd_id spvd_in_live_range(struct spvd_guard *g, spvd_id base, struct spvd_address address,
                           struct spvd_operand size);

#endif
