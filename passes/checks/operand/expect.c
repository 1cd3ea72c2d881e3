#include "passes/checks/operand/expect.h"

#include "passes/guard/faults.h"

spvd_id spvd_expect_operand(struct spvd_guard *g, const uint32_t *inst, spvd_id passes,
                            struct spvd_operand what, spvd_id value, spvd_id limit)
{
    struct spvd_site site = spvd_site_of(g, inst, SPVD_CHECK_OPERAND);
    struct spvd_operand values[SPVD_FAULT_VALUES] = { [SPVD_VALUE_WHAT] = what };
    if (value) {
        values[SPVD_VALUE_WHERE] = spvd_run_time(value);
        values[SPVD_VALUE_LIMIT] = spvd_run_time(limit);
    }
    return spvd_expect_if_on(g, &site, passes, values);
}

void spvd_decline_operand(struct spvd_guard *g, const uint32_t *inst, const char *reason)
{
    spvd_sites_decline(g->sites, spvd_site_of(g, inst, SPVD_CHECK_OPERAND), reason);
}
