#include "passes/shadow/blame.h"

#include "passes/shadow/float_bits.h"

/* A memory of a maker is its shadow, and then its operands. */
#define WORDS (1 + SPVD_MAX_OPERANDS)

struct spvd_blame {
    spvd_id latest[WORDS], saved[WORDS]; /* private words */
};

static struct spvd_blame *blame_of(struct spvd_tracer *t)
{
    struct spvd_builder *b = t->b;
    if (t->blame)
        return t->blame;
    t->blame = SPVD_NEW(t->g->context, struct spvd_blame, 1);
    for (uint32_t i = 0; i < WORDS; i++) {
        spvd_id zero = spvd_u32(b, 0);
        t->blame->latest[i] =
            spvd_variable(b, SpvStorageClassPrivate, b->u32, zero, "spvd_latest_maker");
        t->blame->saved[i] =
            spvd_variable(b, SpvStorageClassPrivate, b->u32, zero, "spvd_saved_maker");
    }
    return t->blame;
}

static spvd_id load(struct spvd_builder *b, spvd_id variable)
{
    return spvd_value(b, SpvOpLoad, b->u32, variable);
}

static void store_if(struct spvd_builder *b, spvd_id condition, spvd_id variable, spvd_id value)
{
    spvd_emit(b, SpvOpStore, variable, spvd_select(b, condition, value, load(b, variable)));
}

spvd_id spvd_blame(struct spvd_tracer *t, const struct spvd_step_result *step)
{
    struct spvd_builder *b = t->b;
    spvd_id own = spvd_class_of(b, step->magnitude), inherited = spvd_or_zero(b, step->inherited);
    spvd_id shadow = inherited;
    if (!step->keeps_class || !step->number) {
        spvd_id differs = spvd_math(b, SpvOpBitwiseXor, inherited, own);
        shadow = spvd_select(b, spvd_test_k(b, SpvOpULessThanEqual, differs, SPVD_SHADOW_MAKER),
                             inherited, own);
    }
    if (!step->number)
        return shadow;
    spvd_id is_maker = spvd_test(b, SpvOpULessThan, inherited, own);
    spvd_id made = spvd_math_k(b, SpvOpBitwiseOr, own, step->number);
    for (uint32_t i = 0; i < WORDS && (i == 0 ? step->operands[0] : step->operands[i - 1]); i++)
        store_if(b, is_maker, blame_of(t)->latest[i], i == 0 ? made : step->operands[i - 1]);
    return spvd_select(b, is_maker, made, shadow);
}

spvd_id spvd_blame_place(struct spvd_builder *b, spvd_id magnitude, spvd_id place)
{
    spvd_id own = spvd_class_of(b, magnitude);
    place = spvd_math(b, SpvOpBitwiseOr, own,
                      spvd_math_k(b, SpvOpBitwiseOr, place, SPVD_SHADOW_IS_PLACE));
    return spvd_select(b, spvd_test_k(b, SpvOpIEqual, own, 0), own, place);
}

spvd_id spvd_only_if_made(struct spvd_builder *b, spvd_id shadow)
{
    spvd_id maker = spvd_math_k(b, SpvOpBitwiseAnd, shadow, SPVD_SHADOW_MAKER);
    return spvd_select(b, spvd_test_k(b, SpvOpIEqual, maker, 0), spvd_u32(b, 0), shadow);
}

spvd_id spvd_confirm(struct spvd_tracer *t, spvd_id shadow, spvd_id magnitude)
{
    return spvd_only_if_made(
        t->b, spvd_blame(t, &(struct spvd_step_result){ magnitude, .inherited = shadow }));
}

void spvd_save_operands(struct spvd_tracer *t, spvd_id shadow)
{
    struct spvd_builder *b = t->b;
    const struct spvd_blame *blame = blame_of(t);
    spvd_id is_free = spvd_test_k(b, SpvOpIEqual, load(b, blame->saved[0]), 0);
    spvd_id saves =
        spvd_and(b, is_free, spvd_test(b, SpvOpIEqual, load(b, blame->latest[0]), shadow));
    for (uint32_t i = 0; i < WORDS; i++)
        store_if(b, saves, blame->saved[i], load(b, blame->latest[i]));
}

void spvd_describe_operands(struct spvd_tracer *t, spvd_id shadow,
                            spvd_id values[SPVD_FAULT_VALUES])
{
    static const enum spvd_value places[] = { SPVD_VALUE_FIRST_OPERAND, SPVD_VALUE_SECOND_OPERAND,
                                              SPVD_VALUE_THIRD_OPERAND };
    struct spvd_builder *b = t->b;
    const struct spvd_blame *blame = blame_of(t);
    spvd_id is_saved = spvd_test(b, SpvOpIEqual, load(b, blame->saved[0]), shadow);
    spvd_id is_latest = spvd_test(b, SpvOpIEqual, load(b, blame->latest[0]), shadow);
    for (uint32_t i = 0; i < SPVD_MAX_OPERANDS; i++)
        values[places[i]] =
            spvd_select(b, is_saved, load(b, blame->saved[1 + i]), load(b, blame->latest[1 + i]));
    values[SPVD_VALUE_HAS_OPERANDS] = spvd_select(
        b, spvd_test(b, SpvOpLogicalOr, is_saved, is_latest), spvd_u32(b, 1), spvd_u32(b, 0));
}
