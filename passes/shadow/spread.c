#include "passes/shadow/spread.h"

#include "passes/shadow/bits.h"
#include "passes/shadow/carry.h"

#define MAX_INPUTS 4u

/* Bits are not followed one by one, so a word that is filled field by field is taken for good, and
 * so is a matrix that is filled element by element. */
bool spvd_spreads_from(struct spvd_tracer *t, const uint32_t *inst, uint32_t word)
{
    uint32_t op = spvd_inst_op(inst);
    return !(op == SpvOpBitFieldInsert && word == 3) &&
           !(op == SpvOpCompositeInsert && word == 4) &&
           !(op == SpvOpBitwiseOr && spvd_def_op(t->module, inst[word]) == SpvOpBitwiseAnd);
}

/* Whether that scalar of an operand lets the other operand through. 0 if it always does. */
static spvd_id lets_through(struct spvd_tracer *t, const uint32_t *inst, spvd_id operand,
                            uint32_t index)
{
    struct spvd_builder *b = t->b;
    uint32_t op = spvd_inst_op(inst);
    bool is_logical = op == SpvOpLogicalAnd || op == SpvOpLogicalOr;
    int64_t mask = op == SpvOpBitwiseOr ? -1 : 0;
    if ((!is_logical && op != SpvOpBitwiseAnd && op != SpvOpBitwiseOr && op != SpvOpIMul) ||
        spvd_is_cooperative(t->module, inst[1]) ||
        (!is_logical && !spvd_may_lie_in(t->module, operand, mask, mask)))
        return 0;
    struct spvd_scalar scalar = spvd_component(b, operand, index);
    return op == SpvOpLogicalAnd  ? scalar.id
           : op == SpvOpLogicalOr ? spvd_not(b, scalar.id)
                                  : spvd_test(b, SpvOpINotEqual, scalar.id,
                                              spvd_number(b, scalar.type, (uint64_t)mask));
}

/* Only a defined operand masks the other. */
static spvd_id unless_masked(struct spvd_tracer *t, const uint32_t *inst, uint32_t index,
                             const spvd_id own[2], uint32_t which)
{
    struct spvd_builder *b = t->b;
    spvd_id passes = own[which] ? lets_through(t, inst, inst[4 - which], index) : 0;
    if (passes && own[!which])
        passes =
            spvd_test(b, SpvOpLogicalOr, passes, spvd_test_k(b, SpvOpINotEqual, own[!which], 0));
    return passes ? spvd_shadow_if(b, passes, own[which]) : own[which];
}

void spvd_spread(struct spvd_tracer *t, const uint32_t *inst, struct spvd_shadow *out)
{
    struct spvd_inputs inputs = spvd_inputs_of(t->analysis, inst);
    struct spvd_shadow given[MAX_INPUTS];
    uint32_t count = MIN(inputs.end - inputs.first, MAX_INPUTS);
    for (uint32_t k = 0; k < count; k++)
        spvd_shadow_of(t, spvd_spreads_from(t, inst, inputs.first + k) ? inst[inputs.first + k] : 0,
                       &given[k]);
    for (uint32_t i = 0; i < out->count; i++) {
        spvd_id own[MAX_INPUTS];
        for (uint32_t k = 0; k < count; k++)
            own[k] = spvd_merge_some(t, &given[k],
                                     spvd_depends_on(t->analysis, inst, inputs.first + k, i));
        for (uint32_t k = 0; k < count; k++)
            out->words[i] = spvd_merge(
                t, out->words[i],
                inputs.first == 3 && count == 2 ? unless_masked(t, inst, i, own, k) : own[k]);
    }
}
