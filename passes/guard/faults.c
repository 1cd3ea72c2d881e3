#include "passes/guard/faults.h"

#include "passes/runtime/memory.h"
#include "passes/runtime/records.h"

#define GROUP_VALUES 20u
/* A shader with more sites than this keeps less to the end, and has a spill array instead. */
#define FEW_SITES 64u
/* With at most this many, registers are cheaper than any such array. */
#define VERY_FEW_SITES 4u
#define RESIDENT_VALUES_AMONG_MANY 8u

struct spvd_faults {
    SPVD_LIST(struct spvd_group) groups;
    SPVD_LIST(struct spvd_row) rows;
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
    SPVD_RESERVE(g->context, g->faults->rows, sites);
    SPVD_RESERVE(g->context, g->sites->checked, sites);
    g->faults->resident_values = sites <= FEW_SITES ? SPVD_MAX_SAVED : RESIDENT_VALUES_AMONG_MANY;
}

uint32_t spvd_groups_of(const struct spvd_guard *g, const struct spvd_group **groups)
{
    *groups = g->faults->groups.items;
    return g->faults->groups.count;
}

uint32_t spvd_row_count(const struct spvd_guard *g)
{
    return g->faults->rows.count;
}

static struct spvd_batch batch_of(const struct spvd_guard *g, const struct spvd_group *group)
{
    struct spvd_batch batch = group->storage.batch;
    batch.rows = g->faults->rows.items + group->first_row;
    return batch;
}

void spvd_groups_report(struct spvd_guard *g, const struct spvd_group *const *groups,
                        uint32_t count, uint32_t row_limit, spvd_row_handler *write)
{
    struct spvd_builder *b = g->b;
    struct spvd_batch batches[SPVD_MAX_BATCHES];
    spvd_id masks[SPVD_MAX_BATCHES];
    for (uint32_t i = 0; i < count; i++) {
        batches[i] = batch_of(g, groups[i]);
        batches[i].row_count = MIN(batches[i].row_count, row_limit - groups[i]->first_row);
        masks[i] = spvd_value(b, SpvOpLoad, b->u32, batches[i].mask);
        spvd_emit(b, SpvOpStore, batches[i].mask, spvd_u32(b, 0));
    }
    spvd_batches_flush(g->rt, batches, masks, count, write);
}

static const struct spvd_group *group_of_row(const struct spvd_faults *faults, uint32_t row)
{
    uint32_t low = 0, high = faults->groups.count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(faults->groups.items[middle].first_row <= row ? &low : &high) = middle;
    }
    return &faults->groups.items[low];
}

void spvd_rows_report(struct spvd_guard *g, const uint32_t *rows, uint32_t count, uint32_t end)
{
    struct spvd_builder *b = g->b;
    struct spvd_row *chosen = SPVD_NEW(g->context, struct spvd_row, count);
    struct spvd_batch batches[SPVD_MAX_BATCHES];
    spvd_id masks[SPVD_MAX_BATCHES];
    for (uint32_t next = 0, batch_count = 0; next < count;) {
        const struct spvd_group *group = group_of_row(g->faults, rows[next]);
        uint32_t first = next, bits = 0;
        for (; next < count && rows[next] < group->first_row + group->storage.batch.row_count;
             next++) {
            chosen[next] = g->faults->rows.items[rows[next]];
            bits |= 1u << chosen[next].bit;
        }
        if (group->escapes || group->flushed.rpo >= end) {
            struct spvd_batch *batch = &batches[batch_count];
            *batch = group->storage.batch;
            batch->rows = chosen + first;
            batch->row_count = next - first;
            spvd_id mask = spvd_value(b, SpvOpLoad, b->u32, batch->mask);
            spvd_emit(b, SpvOpStore, batch->mask, spvd_math_k(b, SpvOpBitwiseAnd, mask, ~bits));
            masks[batch_count] = spvd_math_k(b, SpvOpBitwiseAnd, mask, bits);
            /* Such a driver charges the program a round for each loop that it passes, even idle. */
            if (spvd_driver_may_end_loops(g->rt))
                spvd_batch_flush_unrolled(g->rt, batch, masks[batch_count],
                                          spvd_write_fault_without_loops);
            else
                batch_count++;
        }
        if (batch_count == SPVD_MAX_BATCHES || (batch_count && next == count)) {
            spvd_batches_flush(g->rt, batches, masks, batch_count, spvd_write_fault);
            batch_count = 0;
        }
    }
}

static void build_flush(struct spvd_runtime *rt, spvd_id id, uint32_t number)
{
    struct spvd_guard *g = rt->user;
    struct spvd_builder *b = g->b;
    const struct spvd_group *group = &g->faults->groups.items[number];
    spvd_function_add(b, id, "spvd_report_group", &b->void_type, 1, NULL);
    spvd_groups_report(g, &group, 1, UINT32_MAX, spvd_write_fault);
    /* Tells the driver that the registers are free. */
    if (group->storage.batch.saved)
        spvd_emit(b, SpvOpStore, group->storage.batch.saved,
                  spvd_constant(b, SpvOpConstantNull, spvd_type_words(b, group->storage.capacity)));
    spvd_function_return(b, 0);
}

static void load_masks(const struct spvd_fault_queue *queue, spvd_id *masks)
{
    struct spvd_builder *b = ((struct spvd_guard *)queue->owner)->b;
    for (uint32_t i = 0; i < queue->batch_count; i++)
        masks[i] = spvd_value(b, SpvOpLoad, b->u32, queue->batches[i].mask);
}

static spvd_id has_failed_row(const struct spvd_fault_queue *queue)
{
    spvd_id masks[SPVD_MAX_BATCHES];
    load_masks(queue, masks);
    return spvd_any_bit_set(((struct spvd_guard *)queue->owner)->b, masks, queue->batch_count);
}

static void take_failed_row(const struct spvd_fault_queue *queue, struct spvd_taken_fault *out)
{
    spvd_id masks[SPVD_MAX_BATCHES];
    load_masks(queue, masks);
    out->site = spvd_batches_take(((struct spvd_guard *)queue->owner)->rt, queue->batches, masks,
                                  queue->batch_count, out->values);
}

static struct spvd_fault_queue queue_of(struct spvd_guard *g,
                                        const struct spvd_group *const *groups, uint32_t count)
{
    struct spvd_batch *batches = SPVD_NEW(g->context, struct spvd_batch, count);
    for (uint32_t i = 0; i < count; i++)
        batches[i] = batch_of(g, groups[i]);
    return (struct spvd_fault_queue){ has_failed_row, take_failed_row, .owner = g,
                                      .batches = batches, .batch_count = count };
}

void spvd_emit_finish(struct spvd_guard *g)
{
    struct spvd_faults *faults = g->faults;
    struct spvd_drain drain = { 0 };
    for (uint32_t i = 0; i < g->checker_count; i++)
        if (g->checkers[i].hooks->list_queues)
            g->checkers[i].hooks->list_queues(g, &drain);

    const struct spvd_group *chunk[SPVD_MAX_BATCHES];
    for (uint32_t i = 0, count = 0, chunks = 0; i < faults->groups.count; i++) {
        if (faults->groups.items[i].escapes)
            chunk[count++] = &faults->groups.items[i];
        if (count < SPVD_MAX_BATCHES && (!count || i + 1 < faults->groups.count))
            continue;
        /* Only a shader with many batches is better off with a function. */
        if (chunks++)
            spvd_groups_report(g, chunk, count, UINT32_MAX, spvd_write_fault);
        else if (drain.queues.count)
            *SPVD_APPEND(g->context, drain.queues) = queue_of(g, chunk, count);
        else
            spvd_groups_report(g, chunk, count, UINT32_MAX, spvd_write_fault_here);
        count = 0;
    }
    spvd_drain_emit(g->rt, &drain);
    for (uint32_t i = 0; i < g->checker_count; i++)
        if (g->checkers[i].hooks->before_exit)
            g->checkers[i].hooks->before_exit(g);
}

static void build_finish(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    struct spvd_guard *g = rt->user;
    (void)unused;
    spvd_function_add(g->b, id, "spvd_finish", &g->b->void_type, 1, NULL);
    spvd_emit_finish(g);
    spvd_function_return(g->b, 0);
}

spvd_id spvd_finish_function(struct spvd_guard *g)
{
    return spvd_helper(g->rt, build_finish, 0);
}

void spvd_call_finish(struct spvd_guard *g)
{
    spvd_call(g->b, spvd_finish_function(g));
}

static struct spvd_group *open_group(const struct spvd_faults *faults)
{
    return faults->last_is_open ? &faults->groups.items[faults->groups.count - 1] : NULL;
}

static struct spvd_group *last_waiting(const struct spvd_faults *faults)
{
    if (faults->waiting.count == 0)
        return NULL;
    return &faults->groups.items[faults->waiting.items[faults->waiting.count - 1]];
}

static void close_group(struct spvd_guard *g)
{
    struct spvd_faults *faults = g->faults;
    const struct spvd_group *group = open_group(faults);
    faults->last_is_open = false;
    if (group && group->is_resident)
        faults->resident_values -= MIN(group->storage.saved_count + 1, faults->resident_values);
    else if (group)
        *SPVD_APPEND(g->context, faults->waiting) = faults->groups.count - 1;
}

static void flush_what_is_due(struct spvd_guard *g)
{
    struct spvd_faults *faults = g->faults;
    for (struct spvd_group *group; (group = last_waiting(faults)) && group->reach <= g->rpo;) {
        group->flushed = (struct spvd_progress){ g->rpo, g->checkpoint_count };
        spvd_call(g->b,
                  spvd_helper(g->rt, build_flush, faults->waiting.items[--faults->waiting.count]));
        struct spvd_group *earlier = last_waiting(faults);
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
    struct spvd_group *group = SPVD_APPEND(g->context, faults->groups);
    *group = (struct spvd_group){
        .storage.batch.mask =
            spvd_variable(b, SpvStorageClassPrivate, b->u32, spvd_u32(b, 0), "spvd_failed"),
        .storage.batch.first_item = site,
        .storage.capacity = is_resident ? faults->resident_values : GROUP_VALUES,
        .first_row = faults->rows.count,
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
    struct spvd_group *group = open_group(faults);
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

    struct spvd_row *row = SPVD_APPEND(g->context, faults->rows);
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
    mark_escape(open_group(g->faults), true);
    mark_escape(last_waiting(g->faults), true);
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
    mark_escape(open_group(g->faults), g->b->block->terminates);
    mark_escape(last_waiting(g->faults), g->b->block->terminates);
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
    const struct spvd_group *group = open_group(faults);
    bool is_last = returns && faults->reach <= g->rpo && !spvd_is_in_unwrapped(g->rt);
    faults->reach = MAX(faults->reach, g->cfg->nodes[g->rpo].highest);
    if (is_last && group && !group->is_resident && !group->escapes) {
        spvd_cursor_to(g->b, g->b->block->tail);
        close_group(g);
        flush_what_is_due(g);
    }
    follow_branches(g, open_group(faults), returns);
    follow_branches(g, last_waiting(faults), returns);
}

void spvd_faults_leave_function(struct spvd_guard *g)
{
    struct spvd_faults *faults = g->faults;
    const struct spvd_group *group = open_group(faults);
    if (group && !group->is_resident)
        close_group(g);
    faults->reach = 0;
    for (; faults->waiting.count; faults->waiting.count--)
        last_waiting(faults)->escapes = true;
}
