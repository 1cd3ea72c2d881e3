#include "passes/runtime/batch.h"

#include "passes/runtime/memory.h"

/* The row that one round of the loop handles. */
struct turn {
    struct spvd_runtime *rt;
    const struct spvd_batch *batches;
    uint32_t count;
    spvd_id number;                 /* of its bit */
    spvd_id bits[SPVD_MAX_BATCHES]; /* its bit in its own batch, and 0 in the others */
    spvd_id tests[SPVD_MAX_BATCHES][SPVD_BATCH_ROWS];
};

/* The rows of one batch that have one value. */
struct choice {
    struct spvd_operand operand;
    uint32_t rows;
};

spvd_id spvd_saved_pointer(struct spvd_builder *b, spvd_id saved, uint32_t index)
{
    return spvd_value(b, SpvOpAccessChain, b->private_u32, saved, spvd_u32(b, index));
}

static spvd_id is_among(struct turn *turn, uint32_t batch, uint32_t rows)
{
    struct spvd_builder *b = turn->rt->b;
    if (rows & (rows - 1))
        return spvd_has_bits(b, turn->bits[batch], rows);
    spvd_id *test = &turn->tests[batch][__builtin_ctz(rows)];
    return *test ? *test : (*test = spvd_test_k(b, SpvOpIEqual, turn->bits[batch], rows));
}

static uint32_t list_choices(const struct spvd_batch *batch, uint32_t field, struct choice *choices)
{
    uint32_t count = 0;
    for (const struct spvd_row *row = batch->rows; row < batch->rows + batch->row_count; row++) {
        const struct spvd_operand *operand = &row->values[field];
        if (!(row->needed >> field & 1))
            continue;
        uint32_t at = 0;
        while (at < count && (choices[at].operand.word != operand->word ||
                              choices[at].operand.kind != operand->kind ||
                              choices[at].operand.early != operand->early))
            at++;
        if (at == count)
            choices[count++] = (struct choice){ *operand, 0 };
        choices[at].rows |= 1u << row->bit;
    }
    return count;
}

static spvd_id value_of(const struct turn *turn, const struct spvd_batch *batch,
                        struct spvd_operand operand)
{
    struct spvd_builder *b = turn->rt->b;
    if (operand.kind == SPVD_OPERAND_RUN_TIME)
        return spvd_value(b, SpvOpLoad, b->u32, spvd_saved_pointer(b, batch->saved, operand.word));
    if (operand.kind != SPVD_OPERAND_SPILLED)
        return spvd_use(turn->rt, operand);
    spvd_id index = spvd_math_k(b, SpvOpIAdd, turn->number, operand.word);
    return spvd_value(b, SpvOpLoad, b->u32,
                      spvd_value(b, SpvOpAccessChain, b->private_u32, batch->spill, index));
}

/* Two rounds of selects: among the states' slots, and then between that state and the rest. */
static spvd_id choose(struct turn *turn, uint32_t field)
{
    struct spvd_runtime *rt = turn->rt;
    struct spvd_builder *b = rt->b;
    struct choice choices[SPVD_MAX_BATCHES][SPVD_BATCH_ROWS];
    uint32_t counts[SPVD_MAX_BATCHES];
    spvd_id value = 0;
    for (uint32_t i = 0; i < turn->count; i++) {
        counts[i] = list_choices(&turn->batches[i], field, choices[i]);
        for (const struct choice *choice = choices[i]; choice < choices[i] + counts[i]; choice++) {
            if (choice->operand.kind != SPVD_OPERAND_STATE)
                continue;
            spvd_id slot = spvd_u32(b, choice->operand.word);
            value = value ? spvd_select(b, is_among(turn, i, choice->rows), slot, value) : slot;
        }
    }
    value = value ? spvd_extract(b, spvd_load_slot(rt, spvd_run_time(value), 0), 0) : 0;

    for (uint32_t i = 0; i < turn->count; i++)
        for (const struct choice *choice = choices[i]; choice < choices[i] + counts[i]; choice++) {
            struct spvd_operand operand = choice->operand;
            if (operand.kind == SPVD_OPERAND_STATE)
                continue;
            spvd_id own = value_of(turn, &turn->batches[i], operand);
            value = value && value != own
                        ? spvd_select(b, is_among(turn, i, choice->rows), own, value)
                        : own;
        }
    return value ? value : spvd_u32(b, 0);
}

spvd_id spvd_any_bit_set(struct spvd_builder *b, const spvd_id *masks, uint32_t count)
{
    spvd_id all = masks[0];
    for (uint32_t i = 1; i < count; i++)
        all = spvd_math(b, SpvOpBitwiseOr, all, masks[i]);
    return spvd_test_k(b, SpvOpINotEqual, all, 0);
}

/* Takes the lowest bit of the first mask that has one, and returns its item. */
static spvd_id take_row(struct turn *turn, const spvd_id *masks, spvd_id *rest)
{
    struct spvd_builder *b = turn->rt->b;
    spvd_id zero = spvd_u32(b, 0);
    spvd_id taken = 0, first = 0;
    for (uint32_t i = 0; i < turn->count; i++) {
        spvd_id own_first = spvd_u32(b, turn->batches[i].first_item);
        spvd_id bit =
            spvd_math(b, SpvOpBitwiseAnd, masks[i], spvd_math(b, SpvOpISub, zero, masks[i]));
        if (taken) {
            spvd_id is_turn = spvd_test(b, SpvOpIEqual, taken, zero);
            bit = spvd_select(b, is_turn, bit, zero);
            first = spvd_select(b, is_turn, own_first, first);
            taken = spvd_math(b, SpvOpBitwiseOr, taken, bit);
        } else {
            first = own_first;
            taken = bit;
        }
        turn->bits[i] = bit;
        rest[i] = spvd_math(b, SpvOpBitwiseXor, masks[i], bit);
    }
    turn->number =
        spvd_value(b, SpvOpExtInst, b->u32, spvd_glsl_import(b), GLSLstd450FindILsb, taken);
    return spvd_math(b, SpvOpIAdd, first, turn->number);
}

void spvd_batches_flush(struct spvd_runtime *rt, const struct spvd_batch *batches,
                        const spvd_id *masks, uint32_t count, spvd_row_handler *handle)
{
    struct spvd_builder *b = rt->b;
    struct turn turn = { .rt = rt, .batches = batches, .count = count };
    struct spvd_if pending =
        spvd_if_begin(b, spvd_any_bit_set(b, masks, count), SpvSelectionControlDontFlattenMask);
    struct spvd_loop loop = spvd_loop_begin(b, masks, count);
    spvd_id rest[SPVD_MAX_BATCHES];
    spvd_id item = take_row(&turn, loop.values, rest);
    spvd_id values[SPVD_FAULT_VALUES];
    for (uint32_t field = 0; field < SPVD_FAULT_VALUES; field++)
        values[field] = choose(&turn, field);
    handle(rt, item, values);
    spvd_loop_end(b, &loop, spvd_any_bit_set(b, rest, count), rest);
    spvd_if_end(b, &pending);
}

spvd_id spvd_batches_take(struct spvd_runtime *rt, const struct spvd_batch *batches,
                          const spvd_id *masks, uint32_t count, spvd_id values[SPVD_FAULT_VALUES])
{
    struct spvd_builder *b = rt->b;
    struct turn turn = { .rt = rt, .batches = batches, .count = count };
    spvd_id rest[SPVD_MAX_BATCHES];
    spvd_id item = take_row(&turn, masks, rest);
    for (uint32_t i = 0; i < count; i++) {
        spvd_id mask = spvd_value(b, SpvOpLoad, b->u32, batches[i].mask);
        spvd_emit(b, SpvOpStore, batches[i].mask,
                  spvd_math(b, SpvOpBitwiseXor, mask, turn.bits[i]));
    }
    for (uint32_t field = 0; field < SPVD_FAULT_VALUES; field++)
        values[field] = choose(&turn, field);
    return item;
}

void spvd_batch_flush_unrolled(struct spvd_runtime *rt, const struct spvd_batch *batch,
                               spvd_id mask, spvd_row_handler *handle)
{
    struct spvd_builder *b = rt->b;
    for (const struct spvd_row *row = batch->rows; row < batch->rows + batch->row_count; row++) {
        const struct turn turn = { .rt = rt, .number = spvd_u32(b, row->bit) };
        spvd_id bit = spvd_math_k(b, SpvOpBitwiseAnd, mask, 1u << row->bit);
        struct spvd_if pending = spvd_if_begin(b, spvd_test_k(b, SpvOpINotEqual, bit, 0),
                                               SpvSelectionControlDontFlattenMask);
        spvd_id values[SPVD_FAULT_VALUES];
        for (uint32_t field = 0; field < SPVD_FAULT_VALUES; field++)
            values[field] = value_of(&turn, batch, row->values[field]);
        handle(rt, spvd_u32(b, batch->first_item + row->bit), values);
        spvd_if_end(b, &pending);
    }
}
