#include "passes/shadow/matrices.h"

#include "passes/analysis/subgroups.h"
#include "passes/shadow/blame.h"
#include "passes/shadow/carry.h"
#include "passes/shadow/float_bits.h"
#include "passes/shadow/pending.h"

bool spvd_is_traced_matrix(struct spvd_analysis *analysis, spvd_id value)
{
    const struct spvd_module *module = analysis->module;
    const uint32_t *type = spvd_def(module, spvd_type_of(module, value));
    int64_t scope;
    return spvd_inst_op(type) == SPVD_OP_TYPE_MATRIX_KHR && spvd_float_type_in(module, type[2]) &&
           !(spvd_info(module, type[2])->flags & SPVD_ID_STORAGE_ONLY) &&
           spvd_constant_value(module, type[3], &scope) && scope == SpvScopeSubgroup &&
           spvd_may_add_subgroup_arithmetic(analysis);
}

/* Of this invocation's elements. */
static spvd_id greatest_magnitude(struct spvd_builder *b, spvd_id matrix)
{
    const uint32_t *type = spvd_def(b->module, spvd_type_of(b->module, matrix));
    spvd_id copy = spvd_variable(b, SpvStorageClassFunction, type[1], 0, "spvd_matrix");
    spvd_id pointer = spvd_type(b, SpvOpTypePointer, SpvStorageClassFunction, type[2]);
    spvd_id length = spvd_value(b, SPVD_OP_MATRIX_LENGTH_KHR, b->u32, type[1]);
    spvd_emit(b, SpvOpStore, copy, matrix);
    struct spvd_loop loop = spvd_loop_begin(b, SPVD_WORDS(spvd_u32(b, 0), spvd_u32(b, 0)));
    spvd_loop_unroll(b, &loop);
    spvd_id element = spvd_value(b, SpvOpLoad, type[2],
                                 spvd_value(b, SpvOpAccessChain, pointer, copy, loop.values[0]));
    spvd_id most = spvd_join(b, loop.values[1], spvd_magnitude(b, element, type[2]));
    spvd_id next = spvd_math_k(b, SpvOpIAdd, loop.values[0], 1);
    spvd_loop_end(b, &loop, spvd_test(b, SpvOpULessThan, next, length),
                  (const spvd_id[]){ next, most });
    return most;
}

static spvd_id greatest_in_subgroup(struct spvd_builder *b, spvd_id word)
{
    spvd_require_subgroups(b, SpvCapabilityGroupNonUniformArithmetic);
    return spvd_value(b, SpvOpGroupNonUniformUMax, b->u32, spvd_u32(b, SpvScopeSubgroup),
                      SpvGroupOperationReduce, word);
}

spvd_id spvd_matrix_shadow(struct spvd_tracer *t, const uint32_t *inst, bool may_make)
{
    struct spvd_builder *b = t->b;
    struct spvd_inputs inputs = spvd_inputs_of(t->analysis, inst);
    struct spvd_step_result step = { 0 };
    for (uint32_t word = inputs.first; word < inputs.end; word++) {
        struct spvd_shadow input;
        spvd_shadow_of(t, inst[word], &input);
        step.inherited = spvd_join(b, step.inherited, input.words[0]);
    }
    if (!may_make)
        return step.inherited;
    struct spvd_site site = spvd_site_of(t->g, inst, t->checks);
    step.number = spvd_number_site(t, &site);
    step.magnitude = greatest_in_subgroup(b, greatest_magnitude(b, inst[2]));
    struct spvd_if is_spoilt = spvd_if_begin(
        b, spvd_test_k(b, SpvOpUGreaterThanEqual, step.magnitude, SPVD_INFINITE_MAGNITUDE),
        SpvSelectionControlDontFlattenMask);
    spvd_id most = spvd_u32(b, 0);
    for (uint32_t word = inputs.first; word < inputs.end; word++)
        if (spvd_is_traced_matrix(t->analysis, inst[word]))
            most = spvd_join(b, most, greatest_magnitude(b, inst[word]));
        else if (spvd_float_type_of(t->module, inst[word]))
            most = spvd_join(b, most, spvd_magnitude_at(b, inst[word], 0));
    /* The elements that a shadow is about may have been replaced since. */
    struct spvd_step_result given = { greatest_in_subgroup(b, most),
                                      .inherited = greatest_in_subgroup(
                                          b, spvd_or_zero(b, step.inherited)) };
    step.inherited = spvd_blame(t, &given);
    spvd_id shadow = spvd_only_if_made(b, spvd_blame(t, &step));
    spvd_if_end(b, &is_spoilt);
    return spvd_if_phi(b, &is_spoilt, 0, b->u32, shadow, spvd_u32(b, 0));
}

spvd_id spvd_matrix_confirm(struct spvd_tracer *t, spvd_id matrix, spvd_id shadow)
{
    struct spvd_builder *b = t->b;
    struct spvd_if may_be_spoilt = spvd_if_begin(b, spvd_test_k(b, SpvOpINotEqual, shadow, 0),
                                                 SpvSelectionControlDontFlattenMask);
    shadow = spvd_confirm(t, shadow, greatest_magnitude(b, matrix));
    spvd_if_end(b, &may_be_spoilt);
    return spvd_if_phi(b, &may_be_spoilt, 0, b->u32, shadow, spvd_u32(b, 0));
}
