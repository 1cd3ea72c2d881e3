#include "passes/shadow/matrices.h"

#include "passes/analysis/subgroups.h"
#include "passes/guard/tensors.h"
#include "passes/shadow/blame.h"
#include "passes/shadow/carry.h"
#include "passes/shadow/float_bits.h"
#include "passes/shadow/neighbours.h"
#include "passes/shadow/pending.h"
#include "passes/shadow/shared_table.h"

bool spvd_is_traced_matrix(struct spvd_analysis *analysis, spvd_id value)
{
    const struct spvd_module *module = analysis->module;
    const uint32_t *type = spvd_def(module, spvd_type_of(module, value));
    int64_t scope;
    return spvd_inst_op(type) == SPVD_OP_TYPE_MATRIX_KHR && spvd_float_type_in(module, type[2]) &&
           !(spvd_info(module, type[2])->flags & SPVD_ID_STORAGE_ONLY) &&
           spvd_constant_value(module, type[3], &scope) &&
           (scope == SpvScopeSubgroup || scope == SpvScopeWorkgroup) &&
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

static struct spvd_if if_not_finite(struct spvd_builder *b, spvd_id magnitude)
{
    return spvd_if_begin(b,
                         spvd_test_k(b, SpvOpUGreaterThanEqual, magnitude, SPVD_INFINITE_MAGNITUDE),
                         SpvSelectionControlDontFlattenMask);
}

/* A workgroup spreads two matrices of one type alike. Other subgroups may hold the parts of any
 * other that this one's part of the result comes from. */
static bool is_held_elsewhere(struct spvd_tracer *t, const uint32_t *inst, uint32_t word)
{
    const spvd_id type = spvd_type_of(t->module, inst[word]);
    int64_t scope;
    return type != inst[1] && spvd_is_traced_matrix(t->analysis, inst[word]) &&
           spvd_constant_value(t->module, spvd_def(t->module, type)[3], &scope) &&
           scope == SpvScopeWorkgroup;
}

static spvd_id shadow_of_inputs(struct spvd_tracer *t, const uint32_t *inst, bool held_elsewhere)
{
    const struct spvd_inputs inputs = spvd_inputs_of(t->analysis, inst);
    spvd_id all = 0;
    for (uint32_t word = inputs.first; word < inputs.end; word++) {
        struct spvd_shadow input;
        if (is_held_elsewhere(t, inst, word) != held_elsewhere)
            continue;
        spvd_shadow_of(t, inst[word], &input);
        all = spvd_join(t->b, all, input.words[0]);
    }
    return all;
}

/* Of this invocation's parts, or 0 if there are none. */
static spvd_id magnitude_of_inputs(struct spvd_tracer *t, const uint32_t *inst, bool held_elsewhere)
{
    struct spvd_builder *b = t->b;
    const struct spvd_inputs inputs = spvd_inputs_of(t->analysis, inst);
    spvd_id most = 0;
    for (uint32_t word = inputs.first; word < inputs.end; word++) {
        if (is_held_elsewhere(t, inst, word) != held_elsewhere)
            continue;
        if (spvd_is_traced_matrix(t->analysis, inst[word]))
            most = spvd_join(b, most, greatest_magnitude(b, inst[word]));
        else if (spvd_float_type_of(t->module, inst[word]))
            most = spvd_join(b, most, spvd_magnitude_at(b, inst[word], 0));
    }
    return most;
}

/* The elements that a shadow is about may have been replaced since. */
static spvd_id blame_in_subgroup(struct spvd_tracer *t, spvd_id magnitude, spvd_id shadow)
{
    spvd_id inherited = greatest_in_subgroup(t->b, spvd_or_zero(t->b, shadow));
    return spvd_blame(t, &(struct spvd_step_result){ magnitude, .inherited = inherited });
}

/* Returns false if there are none. Every invocation of the workgroup is here. */
static bool put_inputs_held_elsewhere(struct spvd_tracer *t, const uint32_t *inst, uint32_t number)
{
    struct spvd_builder *b = t->b;
    spvd_id magnitude = magnitude_of_inputs(t, inst, true);
    if (!magnitude)
        return false;
    spvd_id shadow = shadow_of_inputs(t, inst, true), workgroup = spvd_u32(b, SpvScopeWorkgroup);
    magnitude = greatest_in_subgroup(b, magnitude);
    struct spvd_if is_spoilt = if_not_finite(b, magnitude);
    spvd_table_put_input(t, number, blame_in_subgroup(t, magnitude, shadow));
    spvd_if_end(b, &is_spoilt);
    spvd_emit(b, SpvOpControlBarrier, workgroup, workgroup,
              spvd_u32(b, SpvMemorySemanticsMaskNone));
    return true;
}

spvd_id spvd_matrix_shadow(struct spvd_tracer *t, const uint32_t *inst, bool may_make)
{
    struct spvd_builder *b = t->b;
    spvd_id inherited = shadow_of_inputs(t, inst, false);
    if (!may_make)
        return inherited;
    struct spvd_site site = spvd_site_of(t->g, inst, t->checks);
    struct spvd_step_result step = { .number = spvd_number_site(t, &site) };
    const bool has_inputs_elsewhere = put_inputs_held_elsewhere(t, inst, step.number);
    step.magnitude = greatest_in_subgroup(b, greatest_magnitude(b, inst[2]));
    struct spvd_if is_spoilt = if_not_finite(b, step.magnitude);
    spvd_id most = spvd_or_zero(b, magnitude_of_inputs(t, inst, false));
    step.inherited = blame_in_subgroup(t, greatest_in_subgroup(b, most), inherited);
    if (has_inputs_elsewhere)
        step.inherited = spvd_join(b, step.inherited, spvd_table_get_input(t, step.number));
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

bool spvd_stores_traced_tensor(struct spvd_analysis *analysis, const uint32_t *inst)
{
    return spvd_inst_op(inst) == SPVD_OP_MATRIX_STORE_TENSOR &&
           spvd_kind_of(analysis->module, inst[1]) >= SPVD_KIND_ADDRESS &&
           spvd_is_traced_matrix(analysis, inst[2]);
}

/* Any clamp mode but the first drops what lies outside the tensor, and so may a view's clip. */
bool spvd_stores_whole_matrix(struct spvd_guard *g, const uint32_t *store, spvd_id *condition)
{
    struct spvd_builder *b = g->b;
    const spvd_id type = spvd_type_of(g->module, store[3]),
                  *layout = spvd_tensor_shadow(g, store[3]);
    int64_t clamp_mode;
    *condition = 0;
    if (spvd_tensor_operands(store).view && g->module->reshapes_tensors)
        return false;
    if (spvd_constant_value(g->module, spvd_inst_word(spvd_def(g->module, type), 3), &clamp_mode) &&
        clamp_mode == 0)
        return true;
    for (uint32_t at = 0; layout && at < spvd_tensor_words(g->module, type);
         at += SPVD_TENSOR_FIELDS) {
        const spvd_id *own = layout + at;
        spvd_id starts_inside =
            spvd_test(b, SpvOpULessThan, own[SPVD_TENSOR_OFFSET], own[SPVD_TENSOR_DIMENSION]);
        spvd_id room = spvd_math(b, SpvOpISub, own[SPVD_TENSOR_DIMENSION], own[SPVD_TENSOR_OFFSET]);
        spvd_id fits = spvd_and(b, starts_inside,
                                spvd_test(b, SpvOpULessThanEqual, own[SPVD_TENSOR_SPAN], room));
        *condition = spvd_and(b, *condition, fits);
    }
    return *condition;
}

bool spvd_has_traced_tile(struct spvd_analysis *analysis, const uint32_t *inst)
{
    spvd_id pointer = spvd_tile_pointer(analysis, inst);
    return pointer && spvd_names_shared_floats(analysis, pointer) &&
           spvd_is_traced_matrix(analysis, inst[2]);
}

/* The scalars of one element of the array that a pointer goes into, and their type. */
static uint32_t width_behind(const struct spvd_module *module, spvd_id pointer, spvd_id *type)
{
    uint32_t width;
    *type = spvd_scalar_of(module, spvd_pointee(module, spvd_type_of(module, pointer)), &width)[1];
    return width;
}

static spvd_id place_in_tile(struct spvd_tracer *t, spvd_id pointer, spvd_id distance,
                             uint32_t index)
{
    spvd_id type, first = spvd_shared_place(t, pointer, index);
    distance = spvd_math_k(t->b, SpvOpIMul, distance, width_behind(t->module, pointer, &type));
    return spvd_math_k(t->b, SpvOpBitwiseAnd, spvd_math(t->b, SpvOpIAdd, first, distance),
                       SPVD_SHADOW_NUMBER);
}

/* A value that no instruction made is entered too, so that no earlier one's maker is blamed. */
void spvd_matrix_store_shared(struct spvd_tracer *t, const uint32_t *store)
{
    struct spvd_builder *b = t->b;
    struct spvd_shadow shadow;
    spvd_id type, magnitude = greatest_in_subgroup(b, greatest_magnitude(b, store[2]));
    struct spvd_if is_spoilt = if_not_finite(b, magnitude);
    spvd_shadow_of(t, store[2], &shadow);
    spvd_id entry = blame_in_subgroup(t, magnitude, shadow.words[0]);
    struct spvd_tile_loop tile = spvd_tile_begin(t->g, store, entry);
    for (uint32_t i = 0; i < width_behind(t->module, store[1], &type); i++)
        spvd_shared_put_at(t, place_in_tile(t, store[1], tile.distance, i), entry);
    spvd_tile_end(t->g, &tile, entry);
    spvd_if_end(b, &is_spoilt);
}

spvd_id spvd_matrix_load_shared(struct spvd_tracer *t, const uint32_t *load)
{
    struct spvd_builder *b = t->b;
    spvd_id type, first = spvd_own_index(t->g, load[3]);
    const uint32_t width = width_behind(t->module, load[3], &type);
    struct spvd_if is_spoilt = if_not_finite(b, greatest_magnitude(b, load[2]));
    struct spvd_tile_loop tile = spvd_tile_begin(t->g, load, spvd_u32(b, 0));
    spvd_id worst = tile.carried;
    spvd_id element =
        spvd_load_neighbour(t->g, load[3], spvd_math(b, SpvOpIAdd, first, tile.distance));
    for (uint32_t i = 0; i < width; i++) {
        spvd_id scalar =
            width > 1 ? spvd_value(b, SpvOpCompositeExtract, type, element, i) : element;
        spvd_id place = place_in_tile(t, load[3], tile.distance, i);
        worst = spvd_join(b, worst, spvd_blame_place(b, spvd_magnitude(b, scalar, type), place));
    }
    spvd_tile_end(t->g, &tile, worst);
    spvd_if_end(b, &is_spoilt);
    return spvd_if_phi(b, &is_spoilt, 0, b->u32, worst, spvd_u32(b, 0));
}
