#include "passes/shadow/faulty_values.h"

#include "passes/analysis/demand.h"
#include "passes/ir/late.h"
#include "passes/runtime/batch.h"
#include "passes/runtime/memory.h"
#include "passes/shadow/bits.h"
#include "passes/shadow/carry.h"
#include "passes/shadow/pending.h"
#include "passes/shadow/spread.h"

/* The first few sites keep their values in registers. The others, of every plane, share an array
 * that only a failure writes, and that is too long for a driver to hold in registers. */
#define FEW_SITES 6u
#define LEAST_ARRAY_SITES 64u
#define KEPT_VALUES 2u

_Static_assert(SPVD_PLANE_SITES == SPVD_BATCH_ROWS, "a plane is one batch");

static const enum spvd_value kept_values[KEPT_VALUES] = { SPVD_VALUE_WHERE, SPVD_VALUE_LIMIT };

struct spvd_faulty_values {
    struct {
        uint32_t number;
        spvd_id words[KEPT_VALUES]; /* private, or 0 for a constant */
    } few[FEW_SITES];
    uint32_t few_count;
    bool has_rows_in_array;
    /* The first plane has these for all. */
    spvd_id array;
    struct spvd_late length;
    uint32_t array_sites;

    spvd_id used; /* a private word */
    struct spvd_batch batch;
    struct spvd_row rows[SPVD_PLANE_SITES];
};

bool spvd_may_be_dropped(struct spvd_guard *g, const uint32_t *inst, bool by_scalar)
{
    uint64_t all = spvd_first_bits(spvd_scalars_of(g->analysis, inst[2]));
    uint64_t sure = spvd_value_demands(g->analysis, SPVD_DEMAND_KEPT)[inst[2]].sure & all;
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
    struct spvd_batch *batch = &state->batch;
    if (!batch->mask)
        *batch = (struct spvd_batch){ spvd_variable(b, SpvStorageClassPrivate, b->u32,
                                                    spvd_u32(b, 0), "spvd_failed"),
                                      .first_item = number, .rows = state->rows };
    state->rows[batch->row_count++] = (struct spvd_row){ number - batch->first_item,
                                                         1u << SPVD_VALUE_WHAT,
                                                         { [SPVD_VALUE_WHAT].word = what } };
    return batch;
}

uint32_t spvd_expect_when_used(struct spvd_tracer *t, const struct spvd_site *site, uint32_t what,
                               const spvd_id *passes, uint32_t count)
{
    struct spvd_builder *b = t->b;
    if (spvd_sites_numbered(t) >= SPVD_PLANE_SITES) {
        spvd_sites_decline(t->g->sites, *site,
                           "the module has too many values that it may drop to follow them all");
        return 0;
    }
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

static struct spvd_faulty_values *first_plane_of(struct spvd_tracer *t)
{
    return spvd_rules_state(t - t->plane, sizeof(struct spvd_faulty_values));
}

static spvd_id word_in_array(struct spvd_tracer *t, spvd_id number, uint32_t value)
{
    struct spvd_builder *b = t->b;
    spvd_id row = spvd_math_k(b, SpvOpIMul, number, KEPT_VALUES);
    return spvd_value(
        b, SpvOpAccessChain, b->private_u32, first_plane_of(t)->array,
        spvd_math_k(b, SpvOpIAdd, row, t->plane * SPVD_PLANE_SITES * KEPT_VALUES + value));
}

static void keep_in_array(struct spvd_tracer *t, uint32_t number, spvd_id passes,
                          const struct spvd_operand *values)
{
    struct spvd_builder *b = t->b;
    struct spvd_faulty_values *first = first_plane_of(t);
    if (!first->array)
        first->array = spvd_late_array(b, &first->length, "spvd_bad_indices");
    /* It has a row for each site of the plane, since the report reads one for any of them. */
    first->array_sites = MAX(first->array_sites, (t->plane + 1) * SPVD_PLANE_SITES + 1);
    spvd_late_set(b, first->length, KEPT_VALUES * MAX(first->array_sites, LEAST_ARRAY_SITES));
    state_of(t)->has_rows_in_array = true;
    struct spvd_if fails =
        spvd_if_begin(b, spvd_not(b, passes), SpvSelectionControlDontFlattenMask);
    for (uint32_t i = 0; i < KEPT_VALUES; i++)
        if (values[i].kind != SPVD_OPERAND_CONSTANT)
            spvd_emit(b, SpvOpStore, word_in_array(t, spvd_hidden_index(t->g->rt, number), i),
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
    if (!number)
        return;
    if (t->plane || kept->few_count == FEW_SITES) {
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
static spvd_id used_rows(struct spvd_tracer *t)
{
    struct spvd_builder *b = t->b;
    spvd_id used = spvd_value(b, SpvOpLoad, b->u32, state_of(t)->used);
    return spvd_math(b, SpvOpBitwiseAnd, spvd_value(b, SpvOpLoad, b->u32, state_of(t)->batch.mask),
                     used);
}

static spvd_id has_used_row(const struct spvd_fault_queue *queue)
{
    struct spvd_tracer *t = queue->owner;
    return spvd_test_k(t->b, SpvOpINotEqual, used_rows(t), 0);
}

static void take_used_row(const struct spvd_fault_queue *queue, struct spvd_taken_fault *out)
{
    struct spvd_tracer *t = queue->owner;
    struct spvd_builder *b = t->b;
    const struct spvd_faulty_values *kept = state_of(t);
    spvd_id rows = used_rows(t);
    spvd_id number = spvd_batches_take(t->g->rt, &kept->batch, &rows, 1, out->values);
    for (uint32_t i = 0; i < KEPT_VALUES; i++) {
        spvd_id *value = &out->values[kept_values[i]];
        if (kept->has_rows_in_array)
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
    if (state_of(t)->batch.mask)
        *SPVD_APPEND(t->g->context, drain->queues) =
            (struct spvd_fault_queue){ has_used_row, take_used_row, forget_uses, .owner = t };
}

static bool is_sink(struct spvd_tracer *t, const uint32_t *inst, struct spvd_value_use use)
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

static void judge_use(struct spvd_tracer *t, const uint32_t *inst, struct spvd_value_use use)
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
