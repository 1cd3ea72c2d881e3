#include "passes/guard/failures.h"

/* RADV holds an array of up to 256 bytes in registers. */
#define LEAST_SPILL_WORDS 68u

bool spvd_can_spill(const struct spvd_spill_array *spill, const struct spvd_storage *storage,
                    uint32_t wanted)
{
    uint32_t columns = spill->columns;
    for (uint32_t i = 0; i < SPVD_FAULT_VALUES; i++)
        columns += wanted >> i & 1 && !storage->columns[i];
    return columns <= spill->most_columns;
}

static void add_store(struct spvd_failure *failure, spvd_id array, uint32_t index, spvd_id value)
{
    failure->stores[failure->store_count++] = (struct spvd_failure_store){ array, index, value };
}

static struct spvd_operand save(struct spvd_guard *g, struct spvd_storage *storage, spvd_id value,
                                struct spvd_failure *failure)
{
    struct spvd_builder *b = g->b;
    if (!storage->batch.saved)
        storage->batch.saved = spvd_variable(
            b, SpvStorageClassPrivate, spvd_type_words(b, storage->capacity), 0, "spvd_saved");
    uint32_t index = g->runs_once ? 0 : storage->saved_count;
    while (index < storage->saved_count && storage->saved_once[index] != value)
        index++;
    if (index == storage->saved_count)
        storage->saved_once[storage->saved_count++] = g->runs_once ? value : 0;

    if (g->runs_once)
        spvd_emit(b, SpvOpStore, spvd_saved_pointer(b, storage->batch.saved, index), value);
    else
        add_store(failure, storage->batch.saved, index, value);
    return spvd_run_time(index);
}

/* The spill array's length is a constant of its own, so that it can grow. */
static uint32_t add_column(struct spvd_builder *b, struct spvd_spill_array *spill)
{
    struct spvd_words *globals = &b->sections[SPVD_SECTION_GLOBALS];
    if (!spill->variable) {
        spvd_id length = spvd_put_value(b, globals, SpvOpConstant, b->u32, SPVD_WORDS(0));
        spill->length_at = globals->count - 1;
        spvd_id type = spvd_type_unique(b, SpvOpTypeArray, SPVD_WORDS(b->u32, length));
        spill->variable = spvd_variable(b, SpvStorageClassPrivate, type, 0, "spvd_spill_array");
    }
    spill->columns++;
    globals->items[spill->length_at] = MAX(spill->columns * SPVD_BATCH_ROWS, LEAST_SPILL_WORDS);
    return spill->columns;
}

void spvd_failure_plan(struct spvd_guard *g, struct spvd_storage *storage,
                       struct spvd_spill_array *spill, struct spvd_row *row,
                       struct spvd_failure *out)
{
    out->mask = storage->batch.mask;
    out->bit = row->bit;
    out->store_count = 0;
    for (uint32_t i = 0; i < SPVD_FAULT_VALUES; i++) {
        struct spvd_operand *value = &row->values[i];
        if (value->kind != SPVD_OPERAND_RUN_TIME)
            continue;
        if (!spill) {
            *value = save(g, storage, value->word, out);
            continue;
        }
        if (!storage->columns[i])
            storage->columns[i] = add_column(g->b, spill);
        storage->batch.spill = spill->variable;
        uint32_t first = (storage->columns[i] - 1) * SPVD_BATCH_ROWS;
        add_store(out, spill->variable, first + row->bit, value->word);
        *value = (struct spvd_operand){ .kind = SPVD_OPERAND_SPILLED, .word = first };
    }
}

void spvd_failure_emit(struct spvd_guard *g, const struct spvd_failure *failure, spvd_id passes)
{
    struct spvd_builder *b = g->b;
    for (uint32_t i = 0; i < failure->store_count; i++) {
        spvd_id pointer = spvd_saved_pointer(b, failure->stores[i].array, failure->stores[i].index);
        spvd_id value = failure->stores[i].value;
        if (passes)
            value = spvd_select(b, passes, spvd_value(b, SpvOpLoad, b->u32, pointer), value);
        spvd_emit(b, SpvOpStore, pointer, value);
    }
    spvd_id mask = spvd_value(b, SpvOpLoad, b->u32, failure->mask);
    spvd_id failed = spvd_math_k(b, SpvOpBitwiseOr, mask, 1u << failure->bit);
    spvd_emit(b, SpvOpStore, failure->mask, passes ? spvd_select(b, passes, mask, failed) : failed);
}
