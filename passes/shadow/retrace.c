#include "passes/shadow/retrace.h"

#include "passes/runtime/memory.h"
#include "passes/shadow/blame.h"
#include "passes/shadow/carry.h"
#include "passes/shadow/float_bits.h"
#include "passes/shadow/float_ops.h"
#include "passes/shadow/shared_table.h"

/* search.c keeps searches far shorter. What lies deeper is taken to have no maker. */
#define MAX_DEPTH 64

/* What a search knows of one scalar. Each id is made when it is first needed. */
struct scalar {
    struct spvd_scalar_name name;
    spvd_id type;
    spvd_id copy, stand_in, magnitude, shadow;
    bool is_tested;
};

struct spvd_retrace {
    struct spvd_map numbers; /* by search and name: the place in scalars, from 1 */
    SPVD_LIST(struct scalar *) scalars;
    uint32_t search;
    int depth;
};

struct spvd_scalar_name spvd_first_name(const struct spvd_tracer *t, struct spvd_scalar_name name)
{
    if (name.value >= t->module->bound || name.index >= spvd_scalars_of(t->analysis, name.value))
        return (struct spvd_scalar_name){ 0, 0 };
    const struct spvd_deferred *deferred = t->ids[name.value].deferred;
    return deferred && deferred->is_move ? deferred->scalars[name.index].moved : name;
}

bool spvd_is_settled(const struct spvd_tracer *t, struct spvd_scalar_name name, spvd_id *shadow)
{
    const struct spvd_traced *traced = &t->ids[name.value];
    *shadow = traced->shadow ? traced->shadow[name.index] : 0;
    if (!traced->deferred)
        return true;
    const struct spvd_settled *settled = &traced->deferred->scalars[name.index].settled;
    if (settled->shadow && spvd_is_past(t, settled->where))
        *shadow = settled->shadow;
    return *shadow != 0;
}

/* An index past a value's scalars stands for the whole. */
static struct scalar *scalar_of(struct spvd_tracer *t, struct spvd_scalar_name name)
{
    struct spvd_retrace *retrace = t->retrace;
    uint64_t key = (uint64_t)retrace->search << 32 | name.value * 2 * SPVD_MAX_FLOATS | name.index;
    uint32_t *number = spvd_map_at(t->g->context, &retrace->numbers, key);
    if (!*number) {
        struct scalar *scalar = SPVD_NEW(t->g->context, struct scalar, 1);
        *scalar = (struct scalar){ name, .type = spvd_float_type_of(t->module, name.value) };
        *SPVD_APPEND(t->g->context, retrace->scalars) = scalar;
        *number = retrace->scalars.count;
    }
    return retrace->scalars.items[*number - 1];
}

/* NULL for a scalar that a shuffle leaves undefined. */
static struct scalar *input_of(struct spvd_tracer *t, spvd_id value, uint32_t index)
{
    index = spvd_scalars_of(t->analysis, value) > 1 ? index : 0;
    struct spvd_scalar_name name = spvd_first_name(t, (struct spvd_scalar_name){ value, index });
    return name.value && spvd_float_type_of(t->module, name.value) ? scalar_of(t, name) : NULL;
}

/* The instruction that the search repeats for a scalar, or NULL where it starts from the value. */
static const uint32_t *step_of(struct spvd_tracer *t, const struct scalar *scalar)
{
    const uint32_t *def = spvd_def(t->module, scalar->name.value);
    spvd_id shadow;
    bool is_open = t->retrace->depth < MAX_DEPTH && !spvd_is_settled(t, scalar->name, &shadow);
    return is_open && (def == t->inst || spvd_flow_of(t->analysis, def) != SPVD_FLOW_REDUCE) ? def
                                                                                             : NULL;
}

/* Gives what a repeated instruction takes in place of one of its operands. */
typedef spvd_id copier(struct spvd_tracer *t, struct scalar *scalar);
static copier copy_of, stand_in_for;

static spvd_id copy_input(struct spvd_tracer *t, spvd_id value, uint32_t index, copier *copy)
{
    spvd_id type = spvd_float_type_of(t->module, value);
    struct scalar *input = type ? input_of(t, value, index) : NULL;
    if (input)
        return copy(t, input);
    return type ? spvd_zero(t->b, type)
                : spvd_component(t->b, value, spvd_scalars_of(t->analysis, value) > 1 ? index : 0)
                      .id;
}

static spvd_id copy_whole_input(struct spvd_tracer *t, spvd_id value, copier *copy)
{
    spvd_id scalars[SPVD_MAX_FLOATS];
    if (!spvd_float_type_of(t->module, value))
        return value;
    for (uint32_t i = 0; i < spvd_scalars_of(t->analysis, value); i++)
        scalars[i] = copy_input(t, value, i, copy);
    return spvd_floats_joined(t->b, scalars, value);
}

/* For one scalar, or with an index of SPVD_MAX_FLOATS as a whole. */
static spvd_id repeat(struct spvd_tracer *t, const uint32_t *inst, uint32_t index, copier *input)
{
    struct spvd_builder *b = t->b;
    struct spvd_inputs inputs = spvd_inputs_of(t->analysis, inst);
    uint32_t op = spvd_inst_op(inst), count = MIN(inputs.end - inputs.first, SPVD_MAX_OPERANDS);
    bool is_whole = index == SPVD_MAX_FLOATS;
    spvd_id operands[SPVD_MAX_OPERANDS];
    for (uint32_t i = 0; i < count; i++)
        operands[i] = is_whole ? copy_whole_input(t, inst[inputs.first + i], input)
                               : copy_input(t, inst[inputs.first + i], index, input);
    uint32_t *copy = spvd_emit_copy(b, inst);
    if (!is_whole && (op == SpvOpVectorTimesScalar || op == SpvOpMatrixTimesScalar))
        copy[0] = (copy[0] & ~SpvOpCodeMask) | SpvOpFMul;
    if (!is_whole)
        copy[1] = spvd_float_type_of(t->module, inst[2]);
    memcpy(copy + inputs.first, operands, count * sizeof(spvd_id));
    spvd_id id = copy[2] = spvd_new_id(b);
    spvd_decorate_as(b, id, inst[2], false);
    return id;
}

static spvd_id repeat_for(struct spvd_tracer *t, const struct scalar *scalar, copier *input)
{
    const struct spvd_scalar_name name = scalar->name;
    const uint32_t *inst = spvd_def(t->module, name.value);
    if (spvd_inst_op(inst) == SpvOpSelect || spvd_is_componentwise(t->analysis, inst))
        return repeat(t, inst, name.index, input);
    struct scalar *whole = scalar_of(t, (struct spvd_scalar_name){ name.value, SPVD_MAX_FLOATS });
    spvd_id *all = input == copy_of ? &whole->copy : &whole->stand_in;
    *all = *all ? *all : repeat(t, inst, SPVD_MAX_FLOATS, input);
    return spvd_float_at(t->b, *all, name.value, name.index);
}

static bool may_be_fused(const struct spvd_tracer *t, const struct scalar *scalar)
{
    const struct spvd_traced *traced = &t->ids[scalar->name.value];
    return traced->is_added && traced->deferred && t->retrace->depth < MAX_DEPTH;
}

/* Its value, in a form that the driver cannot tell from others, and with no use of a product. */
static spvd_id stand_in_for(struct spvd_tracer *t, struct scalar *scalar)
{
    struct spvd_builder *b = t->b;
    const struct spvd_scalar_name name = scalar->name;
    if (scalar->stand_in)
        return scalar->stand_in;
    if (may_be_fused(t, scalar)) {
        t->retrace->depth++;
        scalar->stand_in = repeat_for(t, scalar, stand_in_for);
        t->retrace->depth--;
        return scalar->stand_in;
    }
    spvd_id own = spvd_float_at(b, name.value, name.value, name.index);
    if (!spvd_is_constant(t->module, name.value))
        own = spvd_value(b, SpvOpSelect, scalar->type, spvd_is_off(t->g->rt, t->checks),
                         spvd_zero(b, scalar->type), own);
    return scalar->stand_in = own;
}

static spvd_id copy_of(struct spvd_tracer *t, struct scalar *scalar)
{
    if (scalar->copy)
        return scalar->copy;
    const uint32_t *step = step_of(t, scalar);
    bool is_repeated = step && spvd_inst_op(step) != SpvOpLoad &&
                       spvd_flow_of(t->analysis, step) != SPVD_FLOW_REDUCE;
    t->retrace->depth++;
    scalar->copy = is_repeated ? repeat_for(t, scalar, copy_of) : stand_in_for(t, scalar);
    t->retrace->depth--;
    return scalar->copy;
}

static spvd_id magnitude_of(struct spvd_tracer *t, struct scalar *scalar)
{
    if (scalar->magnitude)
        return scalar->magnitude;
    if (scalar->is_tested && !may_be_fused(t, scalar))
        return scalar->magnitude = spvd_magnitude_at(t->b, scalar->name.value, scalar->name.index);
    spvd_id value = scalar->is_tested ? stand_in_for(t, scalar) : copy_of(t, scalar);
    return scalar->magnitude = spvd_magnitude(t->b, value, scalar->type);
}

static bool is_finite_constant(const struct spvd_module *module, const struct scalar *scalar)
{
    const uint32_t *def = spvd_def(module, scalar->name.value);
    if (spvd_inst_op(def) == SpvOpConstantComposite)
        def = spvd_def(module, spvd_inst_word(def, 3 + scalar->name.index));
    return spvd_inst_op(def) == SpvOpConstantNull ||
           (spvd_inst_op(def) == SpvOpConstant && def[1] == scalar->type &&
            spvd_scalar_bits(module, def[1]) == 32 &&
            (def[3] & INT32_MAX) < SPVD_INFINITE_MAGNITUDE);
}

static spvd_id shadow_of(struct spvd_tracer *t, struct scalar *scalar);

/* A minimum that gives one infinity has dropped the other. */
static spvd_id if_chosen(struct spvd_tracer *t, struct scalar *input, struct scalar *result)
{
    struct spvd_builder *b = t->b;
    spvd_id is_same = spvd_test(b, SpvOpFOrdEqual, copy_of(t, input), copy_of(t, result));
    spvd_id is_nan =
        spvd_test_k(b, SpvOpUGreaterThan, magnitude_of(t, result), SPVD_INFINITE_MAGNITUDE);
    return spvd_select(b, spvd_test(b, SpvOpLogicalOr, is_same, is_nan), shadow_of(t, input),
                       spvd_u32(b, 0));
}

/* The inputs that no instruction can have spoilt need one class between them. */
static spvd_id inherit(struct spvd_tracer *t, const uint32_t *inst, struct scalar *result)
{
    uint32_t index = result->name.index;
    struct spvd_builder *b = t->b;
    struct spvd_inputs inputs = spvd_inputs_of(t->analysis, inst);
    spvd_id shadow = 0, foreign = 0, settled;
    bool chooses =
        inputs.end - inputs.first > 1 && spvd_float_role_of(t->analysis, inst) == SPVD_FLOAT_PASSES;
    for (uint32_t word = inputs.first; word < inputs.end; word++) {
        uint64_t which = spvd_depends_on(t->analysis, inst, word, index);
        for (uint32_t i = 0; i < SPVD_MAX_FLOATS; i++) {
            struct scalar *input = which >> i & 1 ? input_of(t, inst[word], i) : NULL;
            if (!input || is_finite_constant(t->module, input))
                continue;
            if (spvd_is_settled(t, input->name, &settled) && !settled)
                foreign = spvd_join(b, foreign, magnitude_of(t, input));
            else
                shadow = spvd_join(b, shadow,
                                   chooses ? if_chosen(t, input, result) : shadow_of(t, input));
        }
    }
    return spvd_join(b, shadow, foreign ? spvd_class_of(b, foreign) : 0);
}

static spvd_id blame_step(struct spvd_tracer *t, const uint32_t *inst, struct scalar *scalar)
{
    struct spvd_builder *b = t->b;
    const struct spvd_deferred *deferred = t->ids[inst[2]].deferred;
    uint32_t index = scalar->name.index, first = spvd_inputs_of(t->analysis, inst).first;
    struct spvd_step_result step = { .number = deferred->number };
    step.inherited = inherit(t, inst, scalar);
    if (!scalar->is_tested && spvd_float_role_of(t->analysis, inst) == SPVD_FLOAT_KEEPS)
        return spvd_or_zero(b, step.inherited);
    if (spvd_flow_of(t->analysis, inst) == SPVD_FLOW_REDUCE)
        step.inherited =
            spvd_group_word(t, inst, SpvOpGroupNonUniformUMax, spvd_or_zero(b, step.inherited));
    step.magnitude = magnitude_of(t, scalar);
    /* A tested value has the last word on its class. */
    step.keeps_class =
        !scalar->is_tested && spvd_float_role_of(t->analysis, inst) == SPVD_FLOAT_ACCUMULATES;
    for (uint32_t i = 0; i < deferred->operand_count; i++)
        step.operands[i] = spvd_single_bits(b, copy_input(t, inst[first + i], index, copy_of),
                                            spvd_float_type_of(t->module, inst[first + i]));
    return spvd_blame(t, &step);
}

static spvd_id select_shadow(struct spvd_tracer *t, const uint32_t *inst, uint32_t index)
{
    spvd_id sides[2];
    for (uint32_t i = 0; i < 2; i++) {
        struct scalar *input = input_of(t, inst[4 + i], index);
        sides[i] = input ? shadow_of(t, input) : spvd_u32(t->b, 0);
    }
    return spvd_select(t->b, copy_input(t, inst[3], index, copy_of), sides[0], sides[1]);
}

/* Where a search starts from the value. An earlier search may have found its class already. */
static spvd_id shadow_of_leaf(struct spvd_tracer *t, struct scalar *scalar)
{
    const struct spvd_deferred *deferred = t->ids[scalar->name.value].deferred;
    spvd_id shadow;
    if (spvd_is_settled(t, scalar->name, &shadow) && deferred && !scalar->is_tested)
        return deferred->scalars[scalar->name.index].settled.in_search;
    return spvd_join(t->b, shadow, spvd_class_of(t->b, magnitude_of(t, scalar)));
}

static spvd_id shadow_of(struct spvd_tracer *t, struct scalar *scalar)
{
    struct spvd_builder *b = t->b;
    if (scalar->shadow)
        return scalar->shadow;
    const uint32_t *step = step_of(t, scalar);
    spvd_id shadow;
    t->retrace->depth++;
    if (!step) {
        shadow = shadow_of_leaf(t, scalar);
    } else if (spvd_inst_op(step) == SpvOpLoad) {
        spvd_id place = spvd_shared_place(t, step[3], scalar->name.index);
        shadow = spvd_blame_place(b, magnitude_of(t, scalar), place);
    } else if (spvd_inst_op(step) == SpvOpSelect) {
        shadow = select_shadow(t, step, scalar->name.index);
        if (scalar->is_tested)
            shadow = spvd_blame(
                t, &(struct spvd_step_result){ magnitude_of(t, scalar), .inherited = shadow });
    } else {
        shadow = blame_step(t, step, scalar);
    }
    t->retrace->depth--;
    return scalar->shadow = shadow;
}

void spvd_retrace_begin(struct spvd_tracer *t, const struct spvd_scalar_name *tested,
                        uint64_t which)
{
    if (!t->retrace)
        t->retrace = SPVD_NEW(t->g->context, struct spvd_retrace, 1);
    t->retrace->search++;
    for (uint32_t i = 0; i < SPVD_MAX_FLOATS; i++)
        if (which >> i & 1)
            scalar_of(t, tested[i])->is_tested = true;
}

spvd_id spvd_tested_magnitude(struct spvd_tracer *t, struct spvd_scalar_name name)
{
    return magnitude_of(t, scalar_of(t, name));
}

spvd_id spvd_retrace(struct spvd_tracer *t, struct spvd_scalar_name name)
{
    return shadow_of(t, scalar_of(t, name));
}
