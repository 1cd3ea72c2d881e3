/* How `operand` lists a site. */
#ifndef SPVD_PASSES_CHECKS_OPERAND_EXPECT_H
#define SPVD_PASSES_CHECKS_OPERAND_EXPECT_H

#include "passes/guard/guard.h"

/* what, value and limit are words, and the last two may be 0. Returns whether it passes or is off.
 */
spvd_id spvd_expect_operand(struct spvd_guard *g, const uint32_t *inst, spvd_id passes,
                            struct spvd_operand what, spvd_id value, spvd_id limit);
void spvd_decline_operand(struct spvd_guard *g, const uint32_t *inst, const char *reason);

#endif
