#include "passes/checks/arith/domains.h"

#include "passes/shadow/float_bits.h"

#include <math.h>

#define FIRST_OPERAND 5u /* of an extended instruction */
#define MAX_MOVES 16u
#define MAX_DEPTH 3u

/* The scalar that this one is a copy of. */
static struct spvd_scalar_name first_name(struct spvd_analysis *analysis, spvd_id value,
                                          uint32_t index)
{
    struct spvd_scalar_name name = { value, index };
    for (uint32_t i = 0; i < MAX_MOVES && name.index < spvd_scalars_of(analysis, name.value); i++) {
        const uint32_t *def = spvd_def(analysis->module, name.value);
        if (spvd_inst_op(def) == SpvOpConstantComposite &&
            spvd_float_type_of(analysis->module, name.value) &&
            spvd_def_op(analysis->module, def[1]) == SpvOpTypeVector)
            return (struct spvd_scalar_name){ spvd_inst_word(def, 3 + name.index), 0 };
        if (!spvd_is_move(analysis, def))
            break;
        name = spvd_came_from(analysis, def, name.index);
    }
    return name;
}

/* What a scalar lies in, unless it is a NaN. */
struct interval {
    float least, most;
};

static struct interval greater_of(struct interval a, struct interval b)
{
    return (struct interval){ MAX(a.least, b.least), MAX(a.most, b.most) };
}

static struct interval lesser_of(struct interval a, struct interval b)
{
    return (struct interval){ MIN(a.least, b.least), MIN(a.most, b.most) };
}

/* It knows enough for the usual ways to keep a power's base from being negative. */
static struct interval interval_of(struct spvd_analysis *analysis, spvd_id value, uint32_t index,
                                   uint32_t depth)
{
    const struct spvd_module *module = analysis->module;
    const struct interval any = { -INFINITY, INFINITY };
    struct spvd_scalar_name name = first_name(analysis, value, index);
    const uint32_t *def = spvd_def(module, name.value);
    uint32_t op = spvd_inst_op(def);
    if (op == SpvOpConstant && spvd_scalar_bits(module, def[1]) == 32) {
        float number;
        memcpy(&number, &def[3], sizeof(number));
        return (struct interval){ number, number };
    }
    bool is_glsl = spvd_is_glsl(module, def);
    if (depth == 0 || (!is_glsl && op != SpvOpFSub))
        return any;
    if (is_glsl && (def[4] == GLSLstd450FAbs || def[4] == GLSLstd450Length))
        return (struct interval){ 0, INFINITY };

    struct interval in[3];
    for (uint32_t i = 0; i < ARRAY_LEN(in); i++)
        in[i] = interval_of(analysis, spvd_inst_word(def, (is_glsl ? FIRST_OPERAND : 3) + i),
                            name.index, depth - 1);
    if (!is_glsl)
        return (struct interval){ in[0].least - in[1].most, in[0].most - in[1].least };
    switch (def[4]) {
    case GLSLstd450FMax:
    case GLSLstd450NMax:
        return greater_of(in[0], in[1]);
    case GLSLstd450FMin:
    case GLSLstd450NMin:
        return lesser_of(in[0], in[1]);
    case GLSLstd450FClamp:
    case GLSLstd450NClamp:
        return lesser_of(greater_of(in[0], in[1]), in[2]);
    default:
        return any;
    }
}

static bool is_nonzero(struct spvd_analysis *analysis, spvd_id value, uint32_t index)
{
    struct interval own = interval_of(analysis, value, index, MAX_DEPTH);
    return own.least > 0 || own.most < 0;
}

static bool is_proved_power(struct spvd_analysis *analysis, const uint32_t *inst, uint32_t index)
{
    float base = interval_of(analysis, inst[5], index, MAX_DEPTH).least;
    return base > 0 || (base == 0 && interval_of(analysis, inst[6], index, MAX_DEPTH).least > 0);
}

static bool is_from_buffer(const struct spvd_module *module, spvd_id value)
{
    const uint32_t *def = spvd_def(module, value);
    if (spvd_inst_op(def) != SpvOpLoad)
        return false;
    uint32_t storage = spvd_storage_class(module, spvd_type_of(module, def[3]));
    return storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassUniform ||
           storage == SpvStorageClassPhysicalStorageBuffer;
}

/* A bit for each operand of a minimum, a maximum or a clamp that must be no NaN. Shaders drop a NaN
 * on purpose by comparing it with constants, and likewise one that they made, as a slab test does.
 */
static uint32_t suspects_of(struct spvd_analysis *analysis, const uint32_t *inst, uint32_t index)
{
    uint32_t suspects = 0, variables = 0;
    for (uint32_t word = FIRST_OPERAND; word < spvd_inst_words(inst); word++) {
        spvd_id value = first_name(analysis, inst[word], index).value;
        variables += !spvd_is_constant(analysis->module, value);
        suspects |= (uint32_t)is_from_buffer(analysis->module, value) << word;
    }
    return variables > 1 ? suspects : 0;
}

/* Whatever its operands are. */
static enum spvd_arithmetic_fault fault_of_operation(const struct spvd_module *module,
                                                     const uint32_t *inst)
{
    if (spvd_inst_op(inst) == SpvOpFMod || spvd_inst_op(inst) == SpvOpFRem)
        return SPVD_ARITHMETIC_REMAINDER;
    if (!spvd_is_glsl(module, inst) ||
        spvd_inst_words(inst) != FIRST_OPERAND + (inst[4] == GLSLstd450FClamp ? 3 : 2))
        return 0;
    switch (inst[4]) {
    case GLSLstd450Pow:
        return SPVD_ARITHMETIC_POWER;
    case GLSLstd450Atan2:
        return SPVD_ARITHMETIC_ANGLE;
    case GLSLstd450FMin:
    case GLSLstd450FMax:
    case GLSLstd450FClamp:
        return SPVD_ARITHMETIC_NAN_OPERAND;
    default:
        return 0;
    }
}

static bool may_fail(struct spvd_analysis *analysis, const uint32_t *inst, uint32_t index)
{
    switch (fault_of_operation(analysis->module, inst)) {
    case SPVD_ARITHMETIC_REMAINDER:
        return !is_nonzero(analysis, inst[4], index);
    case SPVD_ARITHMETIC_POWER:
        return !is_proved_power(analysis, inst, index);
    case SPVD_ARITHMETIC_ANGLE:
        return !is_nonzero(analysis, inst[5], index) && !is_nonzero(analysis, inst[6], index);
    default:
        return suspects_of(analysis, inst, index);
    }
}

enum spvd_arithmetic_fault spvd_domain_fault_of(struct spvd_analysis *analysis,
                                                const uint32_t *inst)
{
    enum spvd_arithmetic_fault fault = fault_of_operation(analysis->module, inst);
    if (fault && spvd_float_type_of(analysis->module, inst[2]))
        for (uint32_t i = 0; i < spvd_scalars_of(analysis, inst[2]); i++)
            if (may_fail(analysis, inst, i))
                return fault;
    return 0;
}

/* In the operand's own width, since a driver may undo a narrowing that is widened. */
static spvd_id compare_with_zero(struct spvd_builder *b, uint32_t op, spvd_id value, uint32_t index)
{
    spvd_id scalar = spvd_float_at(b, value, value, index);
    return spvd_test(b, op, scalar, spvd_zero(b, spvd_float_type_of(b->module, value)));
}

static spvd_id is_outside(struct spvd_builder *b, const uint32_t *inst, uint32_t index)
{
    if (spvd_inst_op(inst) != SpvOpExtInst)
        return compare_with_zero(b, SpvOpFOrdEqual, inst[4], index);
    spvd_id is_zero = compare_with_zero(b, SpvOpFOrdEqual, inst[5], index);
    if (inst[4] == GLSLstd450Atan2)
        return spvd_and(b, is_zero, compare_with_zero(b, SpvOpFOrdEqual, inst[6], index));
    spvd_id is_pole =
        spvd_and(b, is_zero, compare_with_zero(b, SpvOpFOrdLessThanEqual, inst[6], index));
    return spvd_or(b, is_pole, compare_with_zero(b, SpvOpFOrdLessThan, inst[5], index));
}

/* Where all operands are NaNs, it does not matter which one a driver picks. */
static spvd_id picks_by_chance(struct spvd_guard *g, const uint32_t *inst, uint32_t index)
{
    struct spvd_builder *b = g->b;
    uint32_t suspects = suspects_of(g->analysis, inst, index);
    spvd_id most = 0, least = 0;
    for (uint32_t word = FIRST_OPERAND; word < spvd_inst_words(inst); word++) {
        spvd_id magnitude = spvd_magnitude_at(b, inst[word], index);
        least = least ? spvd_min(b, least, magnitude) : magnitude;
        if (suspects >> word & 1)
            most = spvd_join(b, most, magnitude);
    }
    spvd_id has_nan =
        spvd_test_k(b, SpvOpUGreaterThan, spvd_or_zero(b, most), SPVD_INFINITE_MAGNITUDE);
    return spvd_and(b, has_nan,
                    spvd_test_k(b, SpvOpULessThanEqual, least, SPVD_INFINITE_MAGNITUDE));
}

spvd_id spvd_is_in_domain(struct spvd_guard *g, const uint32_t *inst, uint32_t index)
{
    struct spvd_builder *b = g->b;
    if (fault_of_operation(g->module, inst) == SPVD_ARITHMETIC_NAN_OPERAND)
        return spvd_not(b, picks_by_chance(g, inst, index));
    /* A NaN or an infinity is left to the check nan, which knows when a shader has dropped one. */
    spvd_id is_finite = spvd_test_k(b, SpvOpULessThan, spvd_magnitude_at(b, inst[2], index),
                                    SPVD_INFINITE_MAGNITUDE);
    return spvd_not(b, spvd_and(b, is_finite, is_outside(b, inst, index)));
}
