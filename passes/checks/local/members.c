#include "passes/checks/local/members.h"

#include "passes/checks/local/indices.h"
#include "passes/guard/ceilings.h"
#include "passes/guard/describe.h"
#include "passes/guard/faults.h"

/* Programs rely on such an access, so it runs as written. One that leaves its buffer is another
 * check's to report. */
void spvd_check_members(struct spvd_guard *g, struct spvd_probe *probe)
{
    const struct spvd_origin *origin = probe->access->origin;
    struct spvd_site site = probe->site;
    /* The first part of a split access answers for all. */
    if (probe->earlier_pass)
        return;
    site.checks = 0;
    site.flags = SPVD_SITE_MEMBER;
    uint32_t bracket = origin->run_time_steps;
    for (const struct spvd_step *step = origin->steps; step; step = step->outer) {
        bracket -= step->index != 0;
        uint32_t place = spvd_place_in_buffer(g->module, step);
        if (!place || !spvd_may_overrun(g, step))
            continue;
        if (!site.checks)
            spvd_site_describe(g, origin, &site);
        site.checks = SPVD_CHECK_LOCAL;
        site.index = bracket;
        struct spvd_operand values[SPVD_FAULT_VALUES] = {
            [SPVD_VALUE_WHERE] = spvd_step_index(g, step), [SPVD_VALUE_WHAT].word = place
        };
        struct spvd_site own = site;
        spvd_id passes =
            spvd_test_index(g, &own, step->container, spvd_ceiling_of(g, step->index), values);
        spvd_id is_in_buffer = passes ? spvd_and(g->b, probe->passes, probe->runs) : 0;
        if (is_in_buffer)
            passes = spvd_test(g->b, SpvOpLogicalOr, passes, spvd_not(g->b, is_in_buffer));
        if (passes)
            spvd_expect_if_on(g, &own, passes, values);
    }
}

spvd_id spvd_members_fit(struct spvd_guard *g, const struct spvd_access *access)
{
    spvd_id all = 0;
    for (const struct spvd_step *step = access->origin->steps; step; step = step->outer) {
        if (!spvd_place_in_buffer(g->module, step) || !spvd_may_overrun(g, step))
            continue;
        struct spvd_operand values[SPVD_FAULT_VALUES] = { [SPVD_VALUE_WHERE] =
                                                              spvd_step_index(g, step) };
        all = spvd_and(g->b, all,
                       spvd_test_index(g, &(struct spvd_site){ 0 }, step->container, 0, values));
    }
    return all;
}
