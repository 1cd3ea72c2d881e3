/* draw: a vertex or an instance that is fetched past its bound range. The fetch has happened before
 * the shader starts, so this only reports. The layer does the rest of the check. */
#include "passes/analysis/vertex_inputs.h"
#include "passes/guard/faults.h"
#include "passes/guard/forecast.h"
#include "passes/runtime/command_state.h"

/* By location: the block that has last tested it. */
struct tested {
    struct spvd_walked_block blocks[SPVD_VERTEX_LOCATIONS];
};

static void check_location(struct spvd_guard *g, const uint32_t *inst, uint32_t location)
{
    struct spvd_builder *b = g->b;
    struct spvd_site site = spvd_site_of(g, inst, SPVD_CHECK_DRAW);
    site.access = SPVD_ACCESS_READ;
    site.index = location;
    spvd_cursor_before(b, inst);
    spvd_id limit = spvd_load_limits(g->rt, offsetof(struct spvd_command_limits, inputs) +
                                                location * sizeof(struct spvd_vertex_limit));
    spvd_id rate = spvd_extract(b, limit, 0), count = spvd_extract(b, limit, 1);
    spvd_id invocation = spvd_own_invocation(g->rt);
    spvd_id vertex = spvd_extract(b, invocation, 1), instance = spvd_extract(b, invocation, 2);
    spvd_id index =
        spvd_select(b, spvd_test_k(b, SpvOpIEqual, rate, SPVD_RATE_INSTANCE), instance, vertex);
    spvd_id is_inside = spvd_test(b, SpvOpULessThan, index, count);
    const struct spvd_operand values[SPVD_FAULT_VALUES] = {
        [SPVD_VALUE_WHERE] = spvd_run_time(index),
        [SPVD_VALUE_WHAT] = spvd_run_time(rate),
        [SPVD_VALUE_LIMIT] = spvd_run_time(count),
    };
    spvd_expect_if_on(g, &site,
                      spvd_or(b, is_inside, spvd_test_k(b, SpvOpIEqual, rate, SPVD_RATE_UNCHECKED)),
                      values);
}

static struct spvd_inputs_read untested_inputs(struct spvd_guard *g, const uint32_t *inst)
{
    const struct tested *tested = spvd_check_state(g, SPVD_CHECK_DRAW, sizeof(*tested));
    struct spvd_inputs_read read = { 0 };
    if (spvd_writes_records(g))
        read = spvd_vertex_inputs_read(g->analysis, inst);
    for (uint32_t rest = read.locations; rest; rest &= rest - 1)
        if (spvd_has_passed(g, tested->blocks[__builtin_ctz(rest)]))
            read.locations ^= rest & -rest;
    return read;
}

static void check_inputs(struct spvd_guard *g, const uint32_t *inst)
{
    struct tested *tested = spvd_check_state(g, SPVD_CHECK_DRAW, sizeof(*tested));
    const struct spvd_inputs_read untested = untested_inputs(g, inst);
    if (untested.lack)
        spvd_sites_decline_once(g->sites, spvd_site_of(g, inst, SPVD_CHECK_DRAW), untested.lack);
    for (uint32_t rest = untested.locations; rest; rest &= rest - 1) {
        const uint32_t location = (uint32_t)__builtin_ctz(rest);
        check_location(g, inst, location);
        tested->blocks[location] = spvd_here(g);
    }
}

static void refuse_fast_loop(struct spvd_guard *g, struct spvd_forecast *forecast,
                             const uint32_t *inst)
{
    forecast->is_refused |= untested_inputs(g, inst).locations != 0;
}

const struct spvd_hooks spvd_draw_hooks = {
    .foresee = refuse_fast_loop,
    .classes = SPVD_CLASS_BIT(ACCESS),
    .instruction = check_inputs,
};
