/* loop: a loop that passes the root's budget is reported and ended, so that a hang has a line
 * number. Where a barrier lies ahead it is only reported: the others would wait for ever, or meet
 * this invocation at the wrong barrier. A loop of few rounds cannot hang, and has no counter: with
 * one a driver could neither unroll it nor see that it never goes back. */
#include "passes/analysis/exits.h"
#include "passes/guard/faults.h"
#include "passes/guard/forecast.h"
#include "passes/runtime/memory.h"
#include "passes/runtime/records.h"

struct loops {
    struct spvd_prologue_value budget;
    /* By block: */
    spvd_id *counters; /* that it resets, as the merge of a loop */
    struct exit {
        spvd_id is_over; /* forces its branch */
        bool when;
    } * exits;
};

static struct loops *loops_of(struct spvd_guard *g)
{
    struct loops *loops = spvd_check_state(g, SPVD_CHECK_LOOP, sizeof(*loops));
    if (!loops->counters) {
        loops->counters = SPVD_NEW(g->context, spvd_id, g->module->blocks.count);
        loops->exits = SPVD_NEW(g->context, struct exit, g->module->blocks.count);
    }
    return loops;
}

static size_t block_at(const struct spvd_guard *g, uint32_t rpo)
{
    return (size_t)(g->cfg->nodes[rpo].block - g->module->blocks.items);
}

/* All ones for none, which no count passes. */
static spvd_id load_budget(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    spvd_id budget = spvd_extract(b, SPVD_ROOT_PAIR(g->rt, loop_budget), 0);
    spvd_id is_none = spvd_test(b, SpvOpLogicalOr, spvd_test_k(b, SpvOpIEqual, budget, 0),
                                spvd_is_off(g->rt, SPVD_CHECK_LOOP));
    return spvd_select(b, is_none, spvd_u32(b, UINT32_MAX), budget);
}

/* A loop that is not ended may never come to a later report. */
static void report_at_once(struct spvd_guard *g, const struct spvd_site *site, spvd_id is_over,
                           spvd_id rounds, spvd_id budget)
{
    struct spvd_builder *b = g->b;
    spvd_id zero = spvd_u32(b, 0);
    spvd_id is_first = spvd_test(b, SpvOpIEqual, spvd_math_k(b, SpvOpISub, rounds, 1), budget);
    struct spvd_if passed =
        spvd_if_begin(b, spvd_and(b, is_first, is_over), SpvSelectionControlDontFlattenMask);
    spvd_write_fault(g->rt, spvd_u32(b, spvd_site_add(g, site)),
                     (spvd_id[]){ zero, zero, zero, zero, zero, budget });
    spvd_if_end(b, &passed);
}

static spvd_id budget_of(struct spvd_guard *g)
{
    return SPVD_IN_PROLOGUE(g->rt, &loops_of(g)->budget, g->b->u32, "spvd_loop_budget",
                            load_budget(g));
}

static void count_round(struct spvd_guard *g, struct loops *loops, spvd_id specialized_limit)
{
    struct spvd_builder *b = g->b;
    bool may_end = !spvd_barriers_ahead_of(g->analysis)[block_at(g, g->rpo)];
    struct spvd_exit exit =
        may_end ? spvd_find_exit(g->cfg, g->rpo, g->rpo) : (struct spvd_exit){ 0 };
    bool returns =
        may_end && !exit.rpo && spvd_may_return_from(g->cfg, g->rpo) && spvd_can_return_early(g);
    struct spvd_site site = spvd_site_of(g, g->module->words + b->block->tail, SPVD_CHECK_LOOP);
    spvd_site_locate_ahead(g, &site);
    site.flags = SPVD_SITE_HAS_COUNT | (exit.rpo || returns ? SPVD_SITE_LOOP_ENDS : 0);

    spvd_id zero = spvd_u32(b, 0);
    spvd_id budget = budget_of(g);
    spvd_id counter = spvd_variable(b, SpvStorageClassFunction, b->u32, zero, "spvd_rounds");
    spvd_id rounds = spvd_value(b, SpvOpLoad, b->u32, counter);
    spvd_emit(b, SpvOpStore, counter, spvd_math_k(b, SpvOpIAdd, rounds, 1));
    /* Once it has the constant, a driver drops the counter of a short loop, and can unroll that. */
    spvd_id is_long = specialized_limit
                          ? spvd_test_k(b, SpvOpUGreaterThan, specialized_limit, SPVD_FEW_ROUNDS)
                          : 0;
    spvd_id is_over = spvd_and(b, is_long, spvd_test(b, SpvOpUGreaterThan, rounds, budget));
    loops->counters[block_at(g, g->cfg->nodes[g->rpo].merge)] = counter;
    if (exit.rpo)
        loops->exits[block_at(g, exit.rpo)] = (struct exit){ is_over, exit.when };

    struct spvd_operand values[SPVD_FAULT_VALUES] = {
        [SPVD_VALUE_LIMIT] = { .kind = SPVD_OPERAND_PROLOGUE, .early = &loops->budget },
    };
    if (site.flags & SPVD_SITE_LOOP_ENDS)
        spvd_expect(g, &site, spvd_not(b, is_over), values);
    else if (spvd_writes_records(g))
        report_at_once(g, &site, is_over, rounds, budget);
    else
        spvd_site_add(g, &site);
    if (returns)
        spvd_return_early_if(g, is_over);
}

static void start_block(struct spvd_guard *g)
{
    if (!(g->b->function->flags & SPVD_FUNCTION_HAS_LOOP))
        return;
    struct loops *loops = loops_of(g);
    const struct spvd_node *node = &g->cfg->nodes[g->rpo];
    if (loops->counters[block_at(g, g->rpo)])
        spvd_emit(g->b, SpvOpStore, loops->counters[block_at(g, g->rpo)], spvd_u32(g->b, 0));
    if (!node->is_loop || !node->merge)
        return;
    struct spvd_rounds rounds = spvd_rounds_of(g->analysis, g->cfg, g->rpo);
    if (!rounds.are_few)
        count_round(g, loops, rounds.limit);
}

static void force_exit(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    if (!(b->function->flags & SPVD_FUNCTION_HAS_LOOP))
        return;
    struct exit exit = loops_of(g)->exits[block_at(g, g->rpo)];
    if (!exit.is_over)
        return;
    spvd_cursor_to(b, b->block->tail);
    spvd_id own = g->module->words[b->block->terminator + 1];
    b->terminator_operands[0] = exit.when ? spvd_test(b, SpvOpLogicalOr, own, exit.is_over)
                                          : spvd_and(b, own, spvd_not(b, exit.is_over));
}

static void foresee_rounds(struct spvd_guard *g, struct spvd_forecast *forecast,
                           const uint32_t *inst)
{
    if (spvd_inst_op(inst) != SpvOpLoopMerge || !forecast->intervals ||
        spvd_rounds_of(g->analysis, g->cfg, forecast->rpo).are_few)
        return;
    spvd_id later = spvd_later_rounds(forecast->intervals);
    spvd_forecast_require(forecast, spvd_test(g->b, SpvOpULessThan, later, budget_of(g)));
}

const struct spvd_hooks spvd_loop_hooks = {
    .foresee = foresee_rounds,
    .block_start = start_block,
    .block_end = force_exit,
};
