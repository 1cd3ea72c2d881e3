#include "passes/guard/faults.h"

#include "passes/guard/groups.h"
#include "passes/runtime/memory.h"

#define GROUP_VALUES 20u
/* A shader with more sites than this keeps less to the end, and has a spill array instead. */
#define FEW_SITES 64u
/* With at most this many, registers are cheaper than any such array. */
#define VERY_FEW_SITES 4u
#define RESIDENT_VALUES_AMONG_MANY 8u

struct spvd_faults {
    struct spvd_spill_array spill;
    bool last_is_open;
    uint32_t resident_values; /* still to be had */
    uint32_t reach;           /* as a group's, since the function began */
    /* Full groups that wait for their point. Only the last is kept up to date: the earlier ones
     * have seen all that it has, and catch up when it goes. */
    SPVD_LIST(uint32_t) waiting;
};

void spvd_faults_create(struct spvd_guard *g)
{
    uint32_t sites = g->module->accesses;
    g->faults = SPVD_NEW(g->context, struct spvd_faults, 1);
    g->groups = SPVD_NEW(g->context, struct spvd_groups, 1);
    SPVD_RESERVE(g->context, g->groups->rows, sites);
    SPVD_RESERVE(g->context, g->sites->checked, sites);
    g->faults->resident_values = sites <= FEW_SITES ? SPVD_MAX_SAVED : RESIDENT_VALUES_AMONG_MANY;
}

static struct spvd_group *open_group(const struct spvd_guard *g)
{
    const struct spvd_faults *faults = g->faults;
    return faults->last_is_open ? &g->groups->all.items[g->groups->all.count - 1] : NULL;
}

static struct spvd_group *last_waiting(const struct spvd_guard *g)
{
    const struct spvd_faults *faults = g->faults;
    if (faults->waiting.count == 0)
        return NULL;
    return &g->groups->all.items[faults->waiting.items[faults->waiting.count - 1]];
}

static void close_group(struct spvd_guard *g)
{
    struct spvd_faults *faults = g->faults;
    const struct spvd_group *group = open_group(g);
    faults->last_is_open = false;
    if (group && group->is_resident)
        faults->resident_values -= MIN(group->storage.saved_count + 1, faults->resident_values);
    else if (group)
        *SPVD_APPEND(g->context, faults->waiting) = g->groups->all.count - 1;
}

static void flush_what_is_due(struct spvd_guard *g)
{
    struct spvd_faults *faults = g->faults;
    for (struct spvd_group *group; (group = last_waiting(g)) && group->reach <= g->rpo;) {
        group->flushed = (struct spvd_progress){ g->rpo, g->checkpoint_count };
        spvd_group_flush(g, faults->waiting.items[--faults->waiting.count]);
        struct spvd_group *earlier = last_waiting(g);
        if (earlier)
            earlier->escapes |= group->escapes;
    }
}

static struct spvd_group *start_group(struct spvd_guard *g, uint32_t site, uint32_t saved_values)
{
    struct spvd_faults *faults = g->faults;
    struct spvd_builder *b = g->b;
    close_group(g);
    if (!g->is_in_detour)
        flush_what_is_due(g);

    bool is_resident = faults->resident_values > saved_values;
    struct spvd_group *group = SPVD_APPEND(g->context, g->groups->all);
    *group = (struct spvd_group){
        .storage.batch.mask =
            spvd_variable(b, SpvStorageClassPrivate, b->u32, spvd_u32(b, 0), "spvd_failed"),
        .storage.batch.first_item = site,
        .storage.capacity = is_resident ? faults->resident_values : GROUP_VALUES,
        .first_row = g->groups->rows.count,
        .is_resident = is_resident,
        .escapes = is_resident || b->block->terminates,
        .function = b->function,
        .started = { g->rpo, g->checkpoint_count },
        .flushed = { UINT32_MAX, UINT32_MAX },
    };
    faults->last_is_open = true;
    return group;
}

/* A cluster's values are many, and in a loop each would hold a register throughout. */
static bool is_worth_spilling(const struct spvd_guard *g, enum spvd_failure_place place)
{
    return (place != SPVD_FAILS_IN_LINE && g->module->accesses > FEW_SITES) ||
           (place == SPVD_FAILS_ELSEWHERE && !g->runs_once && g->module->accesses > VERY_FEW_SITES);
}

void spvd_fault_list(struct spvd_guard *g, struct spvd_site *site,
                     const struct spvd_operand values[SPVD_FAULT_VALUES],
                     enum spvd_failure_place place, struct spvd_failure *out)
{
    struct spvd_faults *faults = g->faults;
    uint32_t wanted = 0, run_time_values = 0;
    for (uint32_t i = 0; i < SPVD_FAULT_VALUES; i++) {
        site->flags |= (uint32_t)(values[i].kind != SPVD_OPERAND_CONSTANT) << i;
        wanted |= (uint32_t)(values[i].kind == SPVD_OPERAND_RUN_TIME) << i;
        run_time_values += values[i].kind == SPVD_OPERAND_RUN_TIME;
    }
    site->flags |= SPVD_SITE_HAS_STATE;
    uint32_t needed = site->flags;
    site->flags &= ~(site->flags >> SPVD_SITE_PATH_INDEX_SHIFT & ((1u << SPVD_FAULT_VALUES) - 1));
    uint32_t number = spvd_site_add(g, site);
    if (!spvd_writes_records(g)) {
        out->mask = 0;
        return;
    }

    static const struct spvd_storage empty;
    struct spvd_group *group = open_group(g);
    if (group && number - group->storage.batch.first_item >= SPVD_BATCH_ROWS)
        group = NULL;
    bool may_spill = is_worth_spilling(g, place);
    bool spills =
        may_spill && spvd_can_spill(&faults->spill, group ? &group->storage : &empty, wanted);
    bool fits = group && ((spills && group->is_resident) ||
                          group->storage.saved_count + run_time_values <= group->storage.capacity);
    if (!fits) {
        spills = may_spill && spvd_can_spill(&faults->spill, &empty, wanted);
        group = start_group(g, number, spills ? 0 : run_time_values);
    }

    struct spvd_row *row = SPVD_APPEND(g->context, g->groups->rows);
    group->storage.batch.row_count++;
    row->bit = number - group->storage.batch.first_item;
    row->needed = needed;
    memcpy(row->values, values, sizeof(row->values));
    /* The index, state and variable tell faults apart, so none is left to chance. */
    for (uint32_t i = SPVD_VALUE_INDEX; i <= SPVD_VALUE_VARIABLE; i++)
        if (!(needed >> i & 1)) {
            row->needed |= 1u << i;
            row->values[i] = spvd_literal(0);
        }
    spvd_failure_plan(g, &group->storage, spills && group->is_resident ? &faults->spill : NULL, row,
                      place, out);
}

void spvd_expect(struct spvd_guard *g, struct spvd_site *site, spvd_id passes,
                 const struct spvd_operand values[SPVD_FAULT_VALUES])
{
    struct spvd_failure failure;
    /* A detour seldom runs, and its values must not hold registers in the code around it. */
    bool branches = g->is_in_detour && is_worth_spilling(g, SPVD_FAILS_IN_BRANCH);
    spvd_fault_list(g, site, values, branches ? SPVD_FAILS_IN_BRANCH : SPVD_FAILS_IN_LINE,
                    &failure);
    if (!failure.mask)
        return;
    struct spvd_if fails = { 0 };
    if (branches)
        fails = spvd_if_begin(g->b, spvd_not(g->b, passes), 0);
    spvd_failure_emit(g, &failure, branches ? 0 : passes);
    if (branches)
        spvd_if_end(g->b, &fails);
}

spvd_id spvd_expect_if_on(struct spvd_guard *g, struct spvd_site *site, spvd_id passes,
                          const struct spvd_operand values[SPVD_FAULT_VALUES])
{
    passes = spvd_test(g->b, SpvOpLogicalOr, passes, spvd_is_off(g->rt, site->checks));
    spvd_expect(g, site, passes, values);
    return passes;
}

static void mark_escape(struct spvd_group *group, bool escapes)
{
    if (group)
        group->escapes |= escapes;
}

static spvd_id result_type(const struct spvd_guard *g)
{
    return g->module->words[g->b->function->start + 1];
}

bool spvd_can_return_early(const struct spvd_guard *g)
{
    const struct spvd_id_info *type = spvd_info(g->module, result_type(g));
    return type->kind == SPVD_KIND_PLAIN && !(type->flags & SPVD_ID_HOLDS_ADDRESS);
}

void spvd_return_early_if(struct spvd_guard *g, spvd_id condition)
{
    struct spvd_builder *b = g->b;
    mark_escape(open_group(g), true);
    mark_escape(last_waiting(g), true);
    for (uint32_t loop = g->cfg->nodes[g->rpo].loop; loop; loop = g->cfg->nodes[loop].outer)
        g->cfg->nodes[loop].leaves = true;
    if (spvd_is_in_unwrapped(g->rt)) {
        struct spvd_if leaves = spvd_if_begin(b, condition, SpvSelectionControlDontFlattenMask);
        spvd_call_finish(g);
        spvd_if_end(b, &leaves);
    }
    spvd_return_if(b, condition, result_type(g) == b->void_type ? 0 : spvd_zero(b, result_type(g)));
}

void spvd_faults_enter_block(struct spvd_guard *g)
{
    flush_what_is_due(g);
    mark_escape(open_group(g), g->b->block->terminates);
    mark_escape(last_waiting(g), g->b->block->terminates);
}

static void follow_branches(const struct spvd_guard *g, struct spvd_group *group, bool returns)
{
    if (!group)
        return;
    const struct spvd_node *node = &g->cfg->nodes[g->rpo];
    group->reach = MAX(group->reach, node->highest);
    group->escapes |= returns;
    /* A branch back to before the group may leave the loop by any of its ways. */
    if (node->lowest < group->started.rpo) {
        const struct spvd_node *header = &g->cfg->nodes[node->lowest];
        group->reach = MAX(group->reach, header->highest);
        group->escapes |= header->leaves;
    }
}

void spvd_faults_leave_block(struct spvd_guard *g)
{
    struct spvd_faults *faults = g->faults;
    uint32_t op = spvd_inst_op(g->module->words + g->b->block->terminator);
    bool returns = op == SpvOpReturn || op == SpvOpReturnValue;
    const struct spvd_group *group = open_group(g);
    bool is_last = returns && faults->reach <= g->rpo && !spvd_is_in_unwrapped(g->rt);
    faults->reach = MAX(faults->reach, g->cfg->nodes[g->rpo].highest);
    if (is_last && group && !group->is_resident && !group->escapes) {
        spvd_cursor_to(g->b, g->b->block->tail);
        close_group(g);
        flush_what_is_due(g);
    }
    follow_branches(g, open_group(g), returns);
    follow_branches(g, last_waiting(g), returns);
}

void spvd_faults_leave_function(struct spvd_guard *g)
{
    struct spvd_faults *faults = g->faults;
    const struct spvd_group *group = open_group(g);
    if (group && !group->is_resident)
        close_group(g);
    faults->reach = 0;
    for (; faults->waiting.count; faults->waiting.count--)
        last_waiting(g)->escapes = true;
}
