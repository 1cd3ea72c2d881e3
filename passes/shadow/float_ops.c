#include "passes/shadow/float_ops.h"

#include "passes/analysis/uses.h"
#include "passes/shadow/float_bits.h"
#include "passes/shadow/matrices.h"

static enum spvd_float_role role_in_glsl(uint32_t function)
{
    switch (function) {
    case GLSLstd450Round:
    case GLSLstd450RoundEven:
    case GLSLstd450Trunc:
    case GLSLstd450FAbs:
    case GLSLstd450Floor:
    case GLSLstd450Ceil:
    case GLSLstd450Radians:
        return SPVD_FLOAT_KEEPS;
    case GLSLstd450FSign:
    case GLSLstd450Atan:
    case GLSLstd450FMin:
    case GLSLstd450FMax:
    case GLSLstd450FClamp:
    case GLSLstd450NMin:
    case GLSLstd450NMax:
    case GLSLstd450NClamp:
        return SPVD_FLOAT_PASSES;
    case GLSLstd450Modf:
    case GLSLstd450Frexp:
    case GLSLstd450UnpackHalf2x16:
    case GLSLstd450PackDouble2x32:
        return SPVD_FLOAT_CARRIES;
    case GLSLstd450Fma:
        return SPVD_FLOAT_ACCUMULATES;
    case GLSLstd450Step:
        return SPVD_FLOAT_OTHER;
    default:
        return function <= GLSLstd450Ldexp ||
                       (function >= GLSLstd450Length && function <= GLSLstd450Refract)
                   ? SPVD_FLOAT_MAKES
                   : SPVD_FLOAT_OTHER;
    }
}

/* The bits of a 32-bit float that is that power of two. */
#define POWER_OF_TWO(exponent) ((uint32_t)(127 + (exponent)) << 23)

/* Whether a value is a constant of 32-bit floats, each of a magnitude in that range. */
static bool is_constant_within(const struct spvd_module *module, spvd_id value, uint32_t least,
                               uint32_t most)
{
    const uint32_t *whole = spvd_def(module, value);
    bool is_vector = spvd_inst_op(whole) == SpvOpConstantComposite;
    for (uint32_t word = 3; word < (is_vector ? spvd_inst_words(whole) : 4); word++) {
        const uint32_t *scalar = is_vector ? spvd_def(module, whole[word]) : whole;
        uint32_t magnitude = spvd_inst_word(scalar, 3) & INT32_MAX;
        if (spvd_inst_op(scalar) != SpvOpConstant || spvd_scalar_bits(module, scalar[1]) != 32 ||
            magnitude < least || magnitude > most)
            return false;
    }
    return true;
}

/* Whether one operand is a constant that can take no finite float beyond the greatest, and no
 * infinity back. That float's neighbours lie 2^104 apart. */
static bool has_harmless_constant(const struct spvd_module *module, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    bool adds = op == SpvOpFAdd || op == SpvOpFSub;
    if (op == SpvOpFDiv)
        return is_constant_within(module, inst[4], POWER_OF_TWO(1), POWER_OF_TWO(100));
    if (!adds && op != SpvOpFMul && op != SpvOpVectorTimesScalar && op != SpvOpMatrixTimesScalar)
        return false;
    uint32_t least = adds ? 0 : POWER_OF_TWO(-100), most = POWER_OF_TWO(adds ? 100 : 0);
    return is_constant_within(module, inst[3], least, most) ||
           is_constant_within(module, inst[4], least, most);
}

static enum spvd_float_role role_in_core(const struct spvd_module *module, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst), bits = spvd_scalar_bits(module, inst[1]);
    if (op == SpvOpFNegate || has_harmless_constant(module, inst))
        return SPVD_FLOAT_KEEPS;
    switch (op) {
    case SpvOpFAdd:
    case SpvOpFSub:
    case SpvOpFMul:
        return SPVD_FLOAT_ACCUMULATES;
    case SpvOpGroupNonUniformFMin:
    case SpvOpGroupNonUniformFMax:
        return SPVD_FLOAT_PASSES;
    case SpvOpFConvert:
        return bits < spvd_scalar_bits(module, spvd_type_of(module, inst[3])) ? SPVD_FLOAT_MAKES
                                                                              : SPVD_FLOAT_KEEPS;
    case SpvOpConvertSToF:
    case SpvOpConvertUToF:
        return bits == 16 && spvd_scalar_bits(module, spvd_type_of(module, inst[3])) >= 16
                   ? SPVD_FLOAT_MAKES
                   : SPVD_FLOAT_OTHER;
    case SpvOpFDiv:
    case SpvOpFRem:
    case SpvOpFMod:
    case SpvOpQuantizeToF16:
    case SpvOpGroupNonUniformFAdd:
    case SpvOpGroupNonUniformFMul:
        return SPVD_FLOAT_MAKES;
    default:
        return op >= SpvOpVectorTimesScalar && op <= SpvOpDot ? SPVD_FLOAT_ACCUMULATES
                                                              : SPVD_FLOAT_CARRIES;
    }
}

static bool is_single(const struct spvd_module *module, spvd_id value)
{
    spvd_id type = spvd_float_type_of(module, value);
    return type && spvd_scalar_bits(module, type) == 32;
}

static bool narrows(const struct spvd_module *module, const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst), mode = SpvFPRoundingModeRTE;
    if (op == SpvOpImageWrite) {
        uint32_t format = spvd_written_format(module, inst);
        return is_single(module, inst[3]) &&
               (format == SpvImageFormatRgba16f || format == SpvImageFormatRg16f ||
                format == SpvImageFormatR16f);
    }
    if (spvd_is_glsl(module, inst))
        return inst[4] == GLSLstd450PackHalf2x16 && is_single(module, spvd_inst_word(inst, 5));
    if (op != SpvOpFConvert || !is_single(module, inst[3]) || spvd_float_type_of(module, inst[2]) ||
        !spvd_float_type_in(module, inst[1]))
        return false;
    spvd_find_decoration(module, inst[2], SPVD_NO_MEMBER, SpvDecorationFPRoundingMode, &mode);
    return mode == SpvFPRoundingModeRTE &&
           !spvd_has_capability(module, SpvCapabilityRoundingModeRTZ);
}

static enum spvd_float_role role_in_matrix(struct spvd_analysis *analysis, const uint32_t *inst)
{
    const struct spvd_module *module = analysis->module;
    struct spvd_inputs inputs = spvd_inputs_of(analysis, inst);
    for (uint32_t word = inputs.first; word < inputs.end; word++)
        if (!spvd_is_traced_matrix(analysis, inst[word]) && !spvd_float_type_of(module, inst[word]))
            return SPVD_FLOAT_OTHER;
    if (!spvd_is_traced_matrix(analysis, inst[2]))
        return SPVD_FLOAT_OTHER;
    uint32_t op = spvd_inst_op(inst);
    return op == SpvOpCompositeInsert || op == SpvOpFNegate ? SPVD_FLOAT_CARRIES : SPVD_FLOAT_MAKES;
}

enum spvd_float_role spvd_float_role_of(struct spvd_analysis *analysis, const uint32_t *inst)
{
    const struct spvd_module *module = analysis->module;
    enum spvd_flow flow = spvd_flow_of(analysis, inst);
    if (narrows(module, inst))
        return SPVD_FLOAT_NARROWS;
    if (flow != SPVD_FLOW_COMPUTE && flow != SPVD_FLOW_REDUCE)
        return SPVD_FLOAT_OTHER;
    bool is_glsl = spvd_is_glsl(module, inst);
    if (spvd_is_cooperative(module, inst[1]))
        return role_in_matrix(analysis, inst);
    if (!spvd_float_type_of(module, inst[2]))
        return spvd_inst_op(inst) == SpvOpBitcast || spvd_inst_op(inst) == SpvOpFConvert
                   ? SPVD_FLOAT_CARRIES
                   : SPVD_FLOAT_OTHER;
    enum spvd_float_role role = is_glsl ? role_in_glsl(inst[4]) : role_in_core(module, inst);
    /* A search takes each float operand apart. */
    struct spvd_inputs inputs = spvd_inputs_of(analysis, inst);
    for (uint32_t word = inputs.first; word < inputs.end; word++) {
        uint32_t count;
        const uint32_t *scalar = spvd_scalar_of(module, spvd_type_of(module, inst[word]), &count);
        if (!spvd_float_type_of(module, inst[word]) &&
            (spvd_inst_op(scalar) != SpvOpTypeInt ||
             spvd_info(module, scalar[1])->flags & SPVD_ID_STORAGE_ONLY))
            return MIN(role, SPVD_FLOAT_CARRIES);
    }
    return inputs.first < inputs.end ? role : SPVD_FLOAT_OTHER;
}

bool spvd_is_product(const uint32_t *inst)
{
    uint32_t op = spvd_inst_op(inst);
    return op == SpvOpFMul || op == SpvOpFDiv || (op >= SpvOpVectorTimesScalar && op <= SpvOpDot);
}
