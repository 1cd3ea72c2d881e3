#include "passes/guard/groups.h"

#include "passes/runtime/records.h"

uint32_t spvd_groups_of(const struct spvd_guard *g, const struct spvd_group **groups)
{
    *groups = g->groups->all.items;
    return g->groups->all.count;
}

uint32_t spvd_row_count(const struct spvd_guard *g)
{
    return g->groups->rows.count;
}

static struct spvd_batch batch_of(const struct spvd_guard *g, const struct spvd_group *group)
{
    struct spvd_batch batch = group->storage.batch;
    batch.rows = g->groups->rows.items + group->first_row;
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

static const struct spvd_group *group_of_row(const struct spvd_groups *groups, uint32_t row)
{
    uint32_t low = 0, high = groups->all.count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(groups->all.items[middle].first_row <= row ? &low : &high) = middle;
    }
    return &groups->all.items[low];
}

void spvd_rows_report(struct spvd_guard *g, const uint32_t *rows, uint32_t count, uint32_t end)
{
    struct spvd_builder *b = g->b;
    struct spvd_row *chosen = SPVD_NEW(g->context, struct spvd_row, count);
    struct spvd_batch batches[SPVD_MAX_BATCHES];
    spvd_id masks[SPVD_MAX_BATCHES];
    for (uint32_t next = 0, batch_count = 0; next < count;) {
        const struct spvd_group *group = group_of_row(g->groups, rows[next]);
        uint32_t first = next, bits = 0;
        for (; next < count && rows[next] < group->first_row + group->storage.batch.row_count;
             next++) {
            chosen[next] = g->groups->rows.items[rows[next]];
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
    const struct spvd_group *group = &g->groups->all.items[number];
    spvd_function_add(b, id, "spvd_report_group", &b->void_type, 1, NULL);
    spvd_groups_report(g, &group, 1, UINT32_MAX, spvd_write_fault);
    /* Tells the driver that the registers are free. */
    if (group->storage.batch.saved)
        spvd_emit(b, SpvOpStore, group->storage.batch.saved,
                  spvd_constant(b, SpvOpConstantNull, spvd_type_words(b, group->storage.capacity)));
    spvd_function_return(b, 0);
}

void spvd_group_flush(struct spvd_guard *g, uint32_t number)
{
    spvd_call(g->b, spvd_helper(g->rt, build_flush, number));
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
    const struct spvd_groups *groups = g->groups;
    struct spvd_drain drain = { 0 };
    for (uint32_t i = 0; i < g->checker_count; i++)
        if (g->checkers[i].hooks->list_queues)
            g->checkers[i].hooks->list_queues(g, &drain);

    const struct spvd_group *chunk[SPVD_MAX_BATCHES];
    for (uint32_t i = 0, count = 0, chunks = 0; i < groups->all.count; i++) {
        if (groups->all.items[i].escapes)
            chunk[count++] = &groups->all.items[i];
        if (count < SPVD_MAX_BATCHES && (!count || i + 1 < groups->all.count))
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
