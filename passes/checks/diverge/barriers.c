#include "passes/checks/diverge/barriers.h"

#include "passes/checks/diverge/lanes.h"
#include "passes/guard/faults.h"
#include "passes/runtime/invocation.h"
#include "passes/runtime/memory.h"
#include "passes/runtime/records.h"
#include "passes/shadow/shared_table.h"

struct spvd_barriers {
    spvd_id count, last_site; /* private words */
};

static bool may_diverge(struct spvd_guard *g, const uint32_t *inst)
{
    int64_t scope;
    return spvd_inst_op(inst) == SpvOpControlBarrier &&
           spvd_constant_value(g->module, inst[1], &scope) && scope == SpvScopeWorkgroup &&
           !spvd_all_run_here(g);
}

bool spvd_barriers_note(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_builder *b = g->b;
    struct spvd_lanes *lanes = spvd_lanes_of(g);
    if (lanes->problem || !lanes->has_workgroups || !may_diverge(g, inst))
        return false;
    if (!lanes->barriers) {
        lanes->barriers = SPVD_NEW(g->context, struct spvd_barriers, 1);
        lanes->barriers->count =
            spvd_variable(b, SpvStorageClassPrivate, b->u32, spvd_u32(b, 0), "spvd_barriers");
        lanes->barriers->last_site =
            spvd_variable(b, SpvStorageClassPrivate, b->u32, spvd_u32(b, 0), "spvd_last_barrier");
    }
    return true;
}

/* An earlier run of the same command may have left its counts. Nobody has branched yet, so all come
 * to this barrier. */
void spvd_barriers_enter_block(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    const struct spvd_lanes *lanes = spvd_lanes_of(g);
    if (!lanes->barriers || g->rpo != 0 || b->function->id != lanes->function)
        return;
    struct spvd_if is_first =
        spvd_if_begin(b, spvd_test_k(b, SpvOpIEqual, spvd_built_in(g->rt, SPVD_LOCAL_INDEX), 0), 0);
    spvd_table_store(g->rt, SPVD_PLACE_OF_COUNT, spvd_u32(b, UINT32_MAX));
    spvd_if_end(b, &is_first);
    spvd_id scope = spvd_u32(b, SpvScopeWorkgroup);
    spvd_emit(
        b, SpvOpControlBarrier, scope, scope,
        spvd_u32(b, SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsUniformMemoryMask));
}

void spvd_barriers_check(struct spvd_guard *g, const uint32_t *inst)
{
    struct spvd_builder *b = g->b;
    const struct spvd_barriers *barriers = spvd_lanes_of(g)->barriers;
    if (!may_diverge(g, inst) || !spvd_can_ask_lanes(g, inst))
        return;
    if (!barriers) {
        spvd_sites_decline_once(g->sites, spvd_site_of(g, inst, SPVD_CHECK_DIVERGE),
                                "a barrier is checked only in a stage that has workgroups");
        return;
    }
    spvd_cursor_before(b, inst);
    struct spvd_site site = spvd_site_of(g, inst, SPVD_CHECK_DIVERGE);
    spvd_id none = spvd_value(b, SpvOpIEqual, spvd_type_vector(b, b->bool_type, 4),
                              spvd_missing_lanes(g), spvd_zero(b, b->uvec4));
    spvd_expect_if_on(g, &site, spvd_value(b, SpvOpAll, b->bool_type, none),
                      (struct spvd_operand[SPVD_FAULT_VALUES]){ [SPVD_VALUE_WHAT].word =
                                                                    SPVD_DIVERGENT_BARRIER });
    spvd_emit(b, SpvOpStore, barriers->last_site, spvd_u32(b, g->sites->checked.count - 1));
    spvd_emit(b, SpvOpStore, barriers->count,
              spvd_math_k(b, SpvOpIAdd, spvd_value(b, SpvOpLoad, b->u32, barriers->count), 1));
}

/* A count is kept twice, so that another workgroup's entry is never taken for one. */
void spvd_barriers_compare(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    const struct spvd_barriers *barriers = spvd_lanes_of(g)->barriers;
    if (!barriers)
        return;
    spvd_id is_elected =
        spvd_value(b, SpvOpGroupNonUniformElect, b->bool_type, spvd_u32(b, SpvScopeSubgroup));
    struct spvd_if speaks = spvd_if_begin(
        b, spvd_and(b, is_elected, spvd_not(b, spvd_is_off(g->rt, SPVD_CHECK_DIVERGE))), 0);
    spvd_id own = spvd_value(b, SpvOpLoad, b->u32, barriers->count),
            other = spvd_table_load(g->rt, SPVD_PLACE_OF_COUNT);
    spvd_id is_count =
        spvd_test(b, SpvOpIEqual, other, spvd_table_load(g->rt, SPVD_PLACE_OF_SECOND_COUNT));
    struct spvd_if has_more =
        spvd_if_begin(b, spvd_and(b, is_count, spvd_test(b, SpvOpULessThan, other, own)),
                      SpvSelectionControlDontFlattenMask);
    spvd_id zero = spvd_u32(b, 0),
            values[SPVD_FAULT_VALUES] = { zero, zero, zero, zero, zero, zero };
    values[SPVD_VALUE_WHAT] = spvd_u32(b, SPVD_DIVERGENT_BARRIER);
    spvd_write_fault_here(g->rt, spvd_value(b, SpvOpLoad, b->u32, barriers->last_site), values);
    spvd_else(b, &has_more);
    spvd_table_store(g->rt, SPVD_PLACE_OF_COUNT, own);
    spvd_table_store(g->rt, SPVD_PLACE_OF_SECOND_COUNT, own);
    spvd_if_end(b, &has_more);
    spvd_if_end(b, &speaks);
}
