#include "passes/shadow/faulty_values.h"

#include "passes/analysis/demand.h"
#include "passes/ir/late.h"
#include "passes/runtime/batch.h"
#include "passes/runtime/memory.h"
#include "passes/shadow/bits.h"
#include "passes/shadow/carry.h"
#include "passes/shadow/pending.h"
#include "passes/shadow/spread.h"

/* The first few sites keep their values in registers. The others share an array that only a failure
 * writes, and that is too long for a driver to hold in registers. */
#define FEW_SITES 6u
#define LEAST_ARRAY_SITES 64u
#define MOST_ARRAY_SITES 1024u /* beyond which they share rows */
#define KEPT_VALUES 2u

static const enum spvd_value kept_values[KEPT_VALUES] = { SPVD_VALUE_WHERE, SPVD_VALUE_LIMIT };

struct spvd_faulty_values {
    struct {
        uint32_t number;
        spvd_id words[KEPT_VALUES]; /* private, or 0 for a constant */
    } few[FEW_SITES];
    uint32_t few_count;
    spvd_id array;
    struct spvd_late length;

    spvd_id used; /* a private word */
    SPVD_LIST(struct spvd_batch) batches;
    SPVD_LIST(struct spvd_row) rows;
};

bool spvd_may_be_dropped(struct spvd_guard *g, const uint32_t *inst, bool by_scalar)
{
    uint64_t all = spvd_first_bits(spvd_scalars_of(g->analysis, inst[2]));
    uint64_t sure = spvd_demands_of(g->analysis, SPVD_DEMAND_KEPT)[inst[2]].sure & all;
    return all && (by_scalar ? sure != all : !sure);
}

static struct spvd_faulty_values *state_of(struct spvd_tracer *t)
{
    struct spvd_faulty_values *state = spvd_rules_state(t, sizeof(*state));
    if (!state->used)
        state->used =
            spvd_variable(t->b, SpvStorageClassPrivate, t->b->u32, spvd_u32(t->b, 0), "spvd_used");
    return state;
}

/* Returns its batch. */
static const struct spvd_batch *add_row(struct spvd_tracer *t, uint32_t number, uint32_t what)
{
    struct spvd_faulty_values *state = state_of(t);
    struct spvd_builder *b = t->b;
    if (!state->batches.count ||
        number - state->batches.items[state->batches.count - 1].first_item >= SPVD_BATCH_ROWS)
        *SPVD_APPEND(b->context, state->batches) =
            (struct spvd_batch){ spvd_variable(b, SpvStorageClassPrivate, b->u32, spvd_u32(b, 0),
                                               "spvd_failed"),
                                 .first_item = number };
    struct spvd_batch *batch = &state->batches.items[state->batches.count - 1];
    batch->row_count++;
    *SPVD_APPEND(b->context, state->rows) = (struct spvd_row){ number - batch->first_item,
                                                               1u << SPVD_VALUE_WHAT,
                                                               { [SPVD_VALUE_WHAT].word = what } };
    return batch;
}

uint32_t spvd_expect_when_used(struct spvd_tracer *t, const struct spvd_site *site, uint32_t what,
                               const spvd_id *passes, uint32_t count)
{
    struct spvd_builder *b = t->b;
    uint32_t number = spvd_number_site(t, site);
    const struct spvd_batch *batch = add_row(t, number, what);
    spvd_id zero = spvd_u32(b, 0), mask = spvd_value(b, SpvOpLoad, b->u32, batch->mask), shadow = 0;
    spvd_id own = spvd_select(b, spvd_is_off(t->g->rt, site->checks), zero,
                              spvd_u32(b, 1u << (number - batch->first_item)));
    for (uint32_t i = 0; i < spvd_scalars_of(t->analysis, t->inst[2]); i++) {
        if (i < count)
            mask = spvd_merge(t, mask, shadow = spvd_select(b, passes[i], zero, own));
        spvd_spoil(t, i, shadow);
    }
    spvd_emit(b, SpvOpStore, batch->mask, mask);
    return number;
}

static spvd_id word_in_array(struct spvd_tracer *t, spvd_id number, uint32_t value)
{
    struct spvd_builder *b = t->b;
    spvd_id row = spvd_math_k(b, SpvOpBitwiseAnd, number, MOST_ARRAY_SITES - 1);
    row = spvd_math_k(b, SpvOpIMul, row, KEPT_VALUES);
    return spvd_value(b, SpvOpAccessChain, b->private_u32, state_of(t)->array,
                      spvd_math_k(b, SpvOpIAdd, row, value));
}

static void keep_in_array(struct spvd_tracer *t, uint32_t number, spvd_id passes,
                          const struct spvd_operand *values)
{
    struct spvd_builder *b = t->b;
    struct spvd_faulty_values *state = state_of(t);
    if (!state->array)
        state->array = spvd_late_array(b, &state->length, "spvd_bad_indices");
    struct spvd_if fails =
        spvd_if_begin(b, spvd_not(b, passes), SpvSelectionControlDontFlattenMask);
    for (uint32_t i = 0; i < KEPT_VALUES; i++)
        if (values[i].kind != SPVD_OPERAND_CONSTANT)
            spvd_emit(b, SpvOpStore, word_in_array(t, spvd_place_in_memory(t->g->rt, number), i),
                      spvd_use(t->g->rt, values[i]));
    spvd_if_end(b, &fails);
}

void spvd_expect_index_when_used(struct spvd_tracer *t, struct spvd_site *site, spvd_id passes,
                                 struct spvd_operand index, struct spvd_operand limit)
{
    struct spvd_builder *b = t->b;
    const struct spvd_operand values[KEPT_VALUES] = { index, limit };
    struct spvd_faulty_values *kept = state_of(t);
    for (uint32_t i = 0; i < KEPT_VALUES; i++)
        site->flags |= (uint32_t)(values[i].kind != SPVD_OPERAND_CONSTANT) << kept_values[i];
    uint32_t number = spvd_expect_when_used(t, site, 0, &passes, 1);
    if (kept->few_count == FEW_SITES) {
        keep_in_array(t, number, passes, values);
        return;
    }
    kept->few[kept->few_count].number = number;
    for (uint32_t i = 0; i < KEPT_VALUES; i++) {
        if (values[i].kind == SPVD_OPERAND_CONSTANT)
            continue;
        spvd_id word =
            spvd_variable(b, SpvStorageClassPrivate, b->u32, spvd_u32(b, 0), "spvd_bad_index");
        spvd_id before = spvd_value(b, SpvOpLoad, b->u32, word);
        spvd_emit(b, SpvOpStore, word,
                  spvd_select(b, passes, before, spvd_use(t->g->rt, values[i])));
        kept->few[kept->few_count].words[i] = word;
    }
    kept->few_count++;
}

/* The rows that have failed and whose values have been used. */
static void load_masks(const struct spvd_fault_queue *queue, spvd_id *masks)
{
    struct spvd_tracer *t = queue->owner;
    struct spvd_builder *b = t->b;
    spvd_id used = spvd_value(b, SpvOpLoad, b->u32, state_of(t)->used);
    for (uint32_t i = 0; i < queue->batch_count; i++)
        masks[i] = spvd_math(b, SpvOpBitwiseAnd,
                             spvd_value(b, SpvOpLoad, b->u32, queue->batches[i].mask), used);
}

static spvd_id has_used_row(const struct spvd_fault_queue *queue)
{
    spvd_id masks[SPVD_MAX_BATCHES];
    load_masks(queue, masks);
    return spvd_any_bit_set(((struct spvd_tracer *)queue->owner)->b, masks, queue->batch_count);
}

static void take_used_row(const struct spvd_fault_queue *queue, struct spvd_taken_fault *out)
{
    struct spvd_tracer *t = queue->owner;
    struct spvd_builder *b = t->b;
    const struct spvd_faulty_values *kept = state_of(t);
    spvd_id masks[SPVD_MAX_BATCHES];
    load_masks(queue, masks);
    spvd_id number =
        spvd_batches_take(t->g->rt, queue->batches, masks, queue->batch_count, out->values);
    for (uint32_t i = 0; i < KEPT_VALUES; i++) {
        spvd_id *value = &out->values[kept_values[i]];
        if (kept->array)
            *value = spvd_value(b, SpvOpLoad, b->u32, word_in_array(t, number, i));
        for (uint32_t k = 0; k < kept->few_count; k++)
            if (kept->few[k].words[i])
                *value =
                    spvd_select(b, spvd_test_k(b, SpvOpIEqual, number, kept->few[k].number),
                                spvd_value(b, SpvOpLoad, b->u32, kept->few[k].words[i]), *value);
    }
    out->site = spvd_item_of(t, number);
}

static void forget_uses(const struct spvd_fault_queue *queue)
{
    struct spvd_tracer *t = queue->owner;
    spvd_emit(t->b, SpvOpStore, state_of(t)->used, spvd_u32(t->b, 0));
}

static void list_queues(struct spvd_tracer *t, struct spvd_drain *drain)
{
    struct spvd_faulty_values *state = state_of(t);
    const uint32_t count = state->batches.count;
    if (state->array) {
        uint32_t end = state->batches.items[count - 1].first_item + SPVD_BATCH_ROWS;
        spvd_late_set(t->b, state->length,
                      KEPT_VALUES * MIN(MAX(end, LEAST_ARRAY_SITES), MOST_ARRAY_SITES));
    }
    for (uint32_t i = 0, row = 0; i < count; i++) {
        state->batches.items[i].rows = state->rows.items + row;
        row += state->batches.items[i].row_count;
        if (i % SPVD_MAX_BATCHES == 0)
            *SPVD_APPEND(t->g->context, drain->queues) =
                (struct spvd_fault_queue){ has_used_row,
                                           take_used_row,
                                           i ? NULL : forget_uses,
                                           t,
                                           &state->batches.items[i],
                                           MIN(count - i, SPVD_MAX_BATCHES) };
    }
}

static bool is_sink(struct spvd_tracer *t, const uint32_t *inst, struct spvd_use use)
{
    (void)t, (void)inst;
    return use.kind != SPVD_USE_CONVERTED;
}

static void gather(struct spvd_tracer *t, const struct spvd_shadow *shadow, uint32_t count)
{
    spvd_id all = spvd_merge_some(t, shadow, spvd_first_bits(count));
    if (all)
        spvd_emit(t->b, SpvOpStore, state_of(t)->used,
                  spvd_merge(t, spvd_value(t->b, SpvOpLoad, t->b->u32, state_of(t)->used), all));
}

static void judge_use(struct spvd_tracer *t, const uint32_t *inst, struct spvd_use use)
{
    struct spvd_shadow shadow;
    if (!is_sink(t, inst, use) || !spvd_in_slice(t, use.value))
        return;
    spvd_shadow_of(t, use.value, &shadow);
    gather(t, &shadow, use.count);
}

static void judge_output(struct spvd_tracer *t, const struct spvd_local_variable *output,
                         const struct spvd_shadow *shadow, spvd_id store)
{
    (void)output, (void)store;
    gather(t, shadow, shadow->count);
}

const struct spvd_rules spvd_faulty_value_rules = {
    .passes_on = spvd_spreads_from,
    .is_sink = is_sink,
    .compute = spvd_spread,
    .use = judge_use,
    .output = judge_output,
    .list_queues = list_queues,
    .has_masks = true,
    .reports_before_hang = true,
};
