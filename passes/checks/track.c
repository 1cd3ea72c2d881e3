/* track: marks the descriptors that were used, and through which variable. Marks are read with the
 * states, so once they are set a shader writes nothing. */
#include "passes/guard/descriptors.h"
#include "passes/runtime/batch.h"
#include "passes/runtime/memory.h"
#include "passes/runtime/records.h"

enum { SLOT, MARK, VARIABLE, INDEX, MARK_VALUES };

/* The use of a fixed descriptor only sets a bit, and is marked when the shader ends. */
struct tracker {
    struct spvd_row rows[SPVD_MAX_BATCHES * SPVD_BATCH_ROWS];
    uint32_t row_count;
    struct spvd_batch batches[SPVD_MAX_BATCHES];
    spvd_id unmarked[SPVD_MAX_BATCHES]; /* in the prologue */
};

static struct tracker *tracker_of(struct spvd_guard *g)
{
    return spvd_check_state(g, SPVD_CHECK_TRACK, sizeof(struct tracker));
}

static void mark_here(struct spvd_runtime *rt, spvd_id unused,
                      const spvd_id values[SPVD_FAULT_VALUES])
{
    (void)unused;
    struct spvd_builder *b = rt->b;
    spvd_id slot;
    struct spvd_array words =
        spvd_array_at(rt, SPVD_VIEW_WORDS, spvd_slot_address(rt, values[SLOT], &slot));
    spvd_id marks_at = spvd_math_k(b, SpvOpIAdd, spvd_math_k(b, SpvOpIMul, slot, 2), 1);
    /* The first look may have been stale, and a read costs far less than a contended write. */
    spvd_id marks = spvd_array_atomic(rt, words, SpvOpAtomicLoad, marks_at, 0);
    spvd_id is_unset =
        spvd_test_k(b, SpvOpIEqual, spvd_math(b, SpvOpBitwiseAnd, marks, values[MARK]), 0);

    struct spvd_if unset = spvd_if_begin(b, is_unset, SpvSelectionControlDontFlattenMask);
    marks = spvd_array_atomic(rt, words, SpvOpAtomicOr, marks_at, values[MARK]);
    spvd_id is_first =
        spvd_test_k(b, SpvOpIEqual, spvd_math(b, SpvOpBitwiseAnd, marks, values[MARK]), 0);
    struct spvd_if first = spvd_if_begin(b, is_first, SpvSelectionControlDontFlattenMask);
    spvd_write_log_here(rt, SPVD_LOG_USE, values[VARIABLE], &values[INDEX], 1);
    spvd_if_end(b, &first);
    spvd_if_end(b, &unset);
}

static void build_mark(struct spvd_runtime *rt, spvd_id id, uint32_t unused)
{
    (void)unused;
    struct spvd_builder *b = rt->b;
    spvd_id values[SPVD_FAULT_VALUES];
    spvd_function_add(b, id, "spvd_mark", SPVD_WORDS(b->void_type, b->u32, b->u32, b->u32, b->u32),
                      values);
    mark_here(rt, 0, values);
    spvd_function_return(b, 0);
}

static void add_row(struct spvd_guard *g, struct tracker *tracker,
                    struct spvd_descriptor *descriptor)
{
    struct spvd_builder *b = g->b;
    const struct spvd_operand *fields = descriptor->fields;
    uint32_t number = tracker->row_count++;
    uint32_t bit = number % SPVD_BATCH_ROWS;
    struct spvd_batch *batch = &tracker->batches[number / SPVD_BATCH_ROWS];
    spvd_id *unmarked = &tracker->unmarked[number / SPVD_BATCH_ROWS];
    const struct spvd_resource *resource = &g->resources->items[fields[SPVD_FIELD_VARIABLE].word];
    descriptor->mark_row = tracker->row_count;
    tracker->rows[number] = (struct spvd_row){
        .bit = bit,
        .needed = (1u << MARK_VALUES) - 1,
        .values = { [SLOT] = fields[SPVD_FIELD_SLOT],
                    [MARK] = spvd_literal(resource->row.mark),
                    [VARIABLE] = fields[SPVD_FIELD_VARIABLE],
                    [INDEX] = fields[SPVD_FIELD_INDEX] },
    };
    if (batch->row_count++ == 0) {
        batch->rows = &tracker->rows[number];
        batch->mask = spvd_variable(b, SpvStorageClassPrivate, b->u32, spvd_u32(b, 0), "spvd_used");
    }

    struct spvd_words *resume = b->out;
    b->out = &g->rt->prologue;
    spvd_id is_missing =
        spvd_test_k(b, SpvOpINotEqual, spvd_use(g->rt, fields[SPVD_FIELD_MARK]), 0);
    spvd_id own = spvd_select(b, is_missing, spvd_u32(b, 1u << bit), spvd_u32(b, 0));
    *unmarked = *unmarked ? spvd_math(b, SpvOpBitwiseOr, *unmarked, own) : own;
    b->out = resume;
}

static void track_fixed(struct spvd_guard *g, struct spvd_descriptor *descriptor)
{
    struct spvd_builder *b = g->b;
    struct tracker *tracker = tracker_of(g);
    if (spvd_has_passed(g, descriptor->marked))
        return;
    if (!descriptor->mark_row)
        add_row(g, tracker, descriptor);
    uint32_t number = descriptor->mark_row - 1;
    spvd_id used = tracker->batches[number / SPVD_BATCH_ROWS].mask;
    spvd_id before = spvd_value(b, SpvOpLoad, b->u32, used);
    spvd_emit(b, SpvOpStore, used,
              spvd_math_k(b, SpvOpBitwiseOr, before, 1u << number % SPVD_BATCH_ROWS));
}

static void mark_at_once(struct spvd_guard *g, const struct spvd_operand *fields)
{
    struct spvd_builder *b = g->b;
    const spvd_id values[SPVD_FAULT_VALUES] = {
        [SLOT] = spvd_use(g->rt, fields[SPVD_FIELD_SLOT]),
        [MARK] = spvd_use(g->rt, fields[SPVD_FIELD_MARK]),
        [VARIABLE] = spvd_use(g->rt, fields[SPVD_FIELD_VARIABLE]),
        [INDEX] = spvd_use(g->rt, fields[SPVD_FIELD_INDEX]),
    };
    struct spvd_if missing = spvd_if_begin(b, spvd_test_k(b, SpvOpINotEqual, values[MARK], 0),
                                           SpvSelectionControlDontFlattenMask);
    spvd_call(b, spvd_helper(g->rt, build_mark, 0), values[SLOT], values[MARK], values[VARIABLE],
              values[INDEX]);
    spvd_if_end(b, &missing);
}

static void track_use(struct spvd_guard *g, struct spvd_probe *probe)
{
    struct spvd_descriptor *descriptor = probe->descriptor;
    const struct spvd_resource *resource = probe->access->origin->resource;
    if (probe->is_address)
        return;
    if (probe->problem || (resource && !resource->row.mark)) {
        spvd_probe_decline(probe, SPVD_CHECK_TRACK,
                           probe->problem ? probe->problem
                                          : "more than 32 variables share the binding");
        return;
    }
    probe->site.checks |= SPVD_CHECK_TRACK;
    if (spvd_has_passed(g, descriptor->marked))
        return;
    if (descriptor->is_fixed)
        track_fixed(g, descriptor);
    else
        mark_at_once(g, descriptor->fields);
    descriptor->marked = spvd_here(g);
}

static void mark_fixed(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    const struct tracker *tracker = tracker_of(g);
    uint32_t count = (tracker->row_count + SPVD_BATCH_ROWS - 1) / SPVD_BATCH_ROWS;
    spvd_id masks[SPVD_MAX_BATCHES];
    for (uint32_t i = 0; i < count; i++) {
        struct spvd_prologue_value unmarked = { .type = b->u32,
                                                .value = tracker->unmarked[i],
                                                .name = "spvd_unmarked" };
        spvd_id used = spvd_value(b, SpvOpLoad, b->u32, tracker->batches[i].mask);
        masks[i] = spvd_math(b, SpvOpBitwiseAnd, used, spvd_from_prologue(g->rt, &unmarked));
    }
    if (count)
        spvd_batches_flush(g->rt, tracker->batches, masks, count, mark_here);
}

const struct spvd_hooks spvd_track_hooks = {
    .access = track_use,
    .fast_access = track_fixed,
    .before_exit = mark_fixed,
};
