#include "passes/guard/failures.h"

#include "passes/runtime/memory.h"

/* RADV holds an array of up to 256 bytes in registers. */
#define LEAST_SPILL_WORDS 68u
#define MAX_SPILL_COLUMNS 6u

bool spvd_can_spill(const struct spvd_spill_array *spill, const struct spvd_storage *storage,
                    uint32_t wanted)
{
    uint32_t columns = spill->columns;
    for (uint32_t i = 0; i < SPVD_FAULT_VALUES; i++)
        columns += wanted >> i & 1 && !storage->columns[i];
    return columns <= MAX_SPILL_COLUMNS;
}

static void add_store(struct spvd_failure *failure, struct spvd_failure_store store)
{
    failure->stores[failure->store_count++] = store;
}

/* Where a site runs once, its value is stored even on success, and sites can share it. */
static struct spvd_operand save(struct spvd_guard *g, struct spvd_storage *storage,
                                struct spvd_failure_store store, bool is_once,
                                struct spvd_failure *failure)
{
    struct spvd_builder *b = g->b;
    if (!storage->batch.saved)
        storage->batch.saved = spvd_variable(
            b, SpvStorageClassPrivate, spvd_type_words(b, storage->capacity), 0, "spvd_saved");
    store.array = storage->batch.saved;
    store.index = is_once ? 0 : storage->saved_count;
    while (store.index < storage->saved_count && storage->saved_once[store.index] != store.value)
        store.index++;
    if (store.index == storage->saved_count)
        storage->saved_once[storage->saved_count++] = is_once ? store.value : 0;

    if (is_once)
        spvd_emit(b, SpvOpStore, spvd_saved_pointer(b, store.array, store.index), store.value);
    else
        add_store(failure, store);
    return spvd_run_time(store.index);
}

static uint32_t add_column(struct spvd_builder *b, struct spvd_spill_array *spill)
{
    if (!spill->variable)
        spill->variable = spvd_late_array(b, &spill->length, "spvd_spill_array");
    spill->columns++;
    spvd_late_set(b, spill->length, MAX(spill->columns * SPVD_BATCH_ROWS, LEAST_SPILL_WORDS));
    return spill->columns;
}

void spvd_failure_plan(struct spvd_guard *g, struct spvd_storage *storage,
                       struct spvd_spill_array *spill, struct spvd_row *row,
                       enum spvd_failure_place place, struct spvd_failure *out)
{
    out->mask = storage->batch.mask;
    out->bit = row->bit;
    out->store_count = 0;
    out->is_spilled = spill;
    for (uint32_t i = 0; i < SPVD_FAULT_VALUES; i++) {
        struct spvd_operand *value = &row->values[i];
        if (value->kind != SPVD_OPERAND_RUN_TIME)
            continue;
        struct spvd_failure_store store = { .field = i, .value = value->word };
        if (!spill) {
            *value = save(g, storage, store, g->runs_once && place != SPVD_FAILS_ELSEWHERE, out);
            continue;
        }
        if (!storage->columns[i])
            storage->columns[i] = add_column(g->b, spill);
        storage->batch.spill = spill->variable;
        uint32_t first = (storage->columns[i] - 1) * SPVD_BATCH_ROWS;
        store.array = spill->variable;
        store.index = first + row->bit;
        add_store(out, store);
        *value = (struct spvd_operand){ .kind = SPVD_OPERAND_SPILLED, .word = first };
    }
}

void spvd_failure_emit(struct spvd_guard *g, const struct spvd_failure *failure, spvd_id passes)
{
    struct spvd_builder *b = g->b;
    for (uint32_t i = 0; i < failure->store_count; i++) {
        const struct spvd_failure_store *store = &failure->stores[i];
        spvd_id index = failure->is_spilled ? spvd_hidden_index(g->rt, store->index)
                                            : spvd_u32(b, store->index);
        spvd_id pointer = spvd_value(b, SpvOpAccessChain, b->private_u32, store->array, index);
        spvd_id value = store->value;
        if (passes)
            value = spvd_select(b, passes, spvd_value(b, SpvOpLoad, b->u32, pointer), value);
        spvd_emit(b, SpvOpStore, pointer, value);
    }
    spvd_id mask = spvd_value(b, SpvOpLoad, b->u32, failure->mask);
    spvd_id failed = spvd_math_k(b, SpvOpBitwiseOr, mask, 1u << failure->bit);
    spvd_emit(b, SpvOpStore, failure->mask, passes ? spvd_select(b, passes, mask, failed) : failed);
}

/* Spilled rows of one batch share their columns, so one store to each serves them all. */
static void spill_one_of(struct spvd_builder *b, const struct spvd_failure *const *failures,
                         uint32_t count, uint32_t chosen, spvd_id which, const spvd_id *values)
{
    uint32_t bits[32];
    const struct spvd_failure *first = failures[__builtin_ctz(chosen)];
    for (uint32_t i = 0; i < count; i++)
        bits[i] = (chosen >> i & 1 ? failures[i] : first)->bit;
    spvd_id bit = spvd_constant_by_bit(b, which, bits, count);
    for (uint32_t i = 0, stored = 0; i < count; i++) {
        for (uint32_t k = 0; chosen >> i & 1 && k < failures[i]->store_count; k++) {
            const struct spvd_failure_store *store = &failures[i]->stores[k];
            if (stored >> store->field & 1)
                continue;
            stored |= 1u << store->field;
            spvd_id index = spvd_math_k(b, SpvOpIAdd, bit, store->index - failures[i]->bit);
            spvd_emit(b, SpvOpStore,
                      spvd_value(b, SpvOpAccessChain, b->private_u32, store->array, index),
                      values[store->field]);
        }
    }
    spvd_id mask = spvd_value(b, SpvOpLoad, b->u32, first->mask);
    spvd_id failed = spvd_math(b, SpvOpShiftLeftLogical, spvd_u32(b, 1), bit);
    spvd_emit(b, SpvOpStore, first->mask, spvd_math(b, SpvOpBitwiseOr, mask, failed));
}

void spvd_failure_emit_one_of(struct spvd_guard *g, const struct spvd_failure *const *failures,
                              uint32_t count, spvd_id which,
                              const spvd_id values[SPVD_FAULT_VALUES])
{
    struct spvd_builder *b = g->b;
    const uint32_t all = (uint32_t)((1ull << count) - 1);
    for (uint32_t left = all, chosen; left; left &= ~chosen) {
        struct spvd_failure first = *failures[__builtin_ctz(left)];
        chosen = left & -left;
        for (uint32_t i = 0; first.is_spilled && i < count; i++)
            chosen |= (uint32_t)(failures[i]->is_spilled && failures[i]->mask == first.mask) << i;
        spvd_id is_other =
            chosen == all
                ? 0
                : spvd_test_k(b, SpvOpIEqual, spvd_math_k(b, SpvOpBitwiseAnd, which, chosen), 0);
        if (!first.is_spilled) {
            for (uint32_t i = 0; i < first.store_count; i++)
                first.stores[i].value = values[first.stores[i].field];
            spvd_failure_emit(g, &first, is_other);
            continue;
        }
        struct spvd_if is_chosen = { 0 };
        if (is_other)
            is_chosen = spvd_if_begin(b, spvd_not(b, is_other), 0);
        spill_one_of(b, failures, count, chosen, which, values);
        if (is_other)
            spvd_if_end(b, &is_chosen);
    }
}
