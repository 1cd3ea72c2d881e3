/* operand: a run-time operand that the specification forbids. */
#include "passes/guard/faults.h"

enum { FALSE_ASSUMPTION = 1 }; /* in the whats of its row */

static void check_assumption(struct spvd_guard *g, const uint32_t *inst)
{
    if (spvd_inst_op(inst) != SpvOpAssumeTrueKHR)
        return;
    struct spvd_site site = spvd_site_of(g, inst, SPVD_CHECK_OPERAND);
    struct spvd_operand values[SPVD_FAULT_VALUES] = { [SPVD_VALUE_WHAT].word = FALSE_ASSUMPTION };
    /* A driver that believed the assumption could remove the test. */
    spvd_drop(g->b, inst);
    spvd_expect_if_on(g, &site, inst[1], values);
}

const struct spvd_hooks spvd_operand_hooks = {
    .classes = SPVD_CLASS_BIT(OTHER),
    .instruction = check_assumption,
};
