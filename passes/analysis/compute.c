#include "passes/analysis/compute.h"

int64_t spvd_term_signed(const struct spvd_term *term)
{
    uint32_t unused = term->width ? 64 - term->width : 0;
    return (int64_t)(term->value << unused) >> unused;
}

/* u and s are the operands, without a sign and with one. */
static bool is_defined(const struct spvd_term *term, const uint64_t *u, const int64_t *s)
{
    switch (term->operation) {
    case SpvOpUDiv:
    case SpvOpUMod:
        return u[1] != 0;
    case SpvOpSDiv:
        return s[1] > 0;
    case SpvOpSMod:
    case SpvOpSRem:
        /* Vulkan leaves the remainder of a negative number to the device. */
        return s[1] > 0 && s[0] >= 0;
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return u[1] < term->width;
    case SPVD_GLSL_OPERATION(UClamp):
        return u[1] <= u[2];
    case SPVD_GLSL_OPERATION(SClamp):
        return s[1] <= s[2];
    default:
        return true;
    }
}

static uint64_t evaluate(uint32_t operation, const uint64_t *u, const int64_t *s, bool *is_known)
{
    switch (operation) {
    case SpvOpCopyObject:
    case SpvOpBitcast:
    case SpvOpUConvert:
        return u[0];
    case SpvOpSConvert:
        return (uint64_t)s[0];
    case SpvOpSNegate:
        return 0 - u[0];
    case SpvOpNot:
    case SpvOpLogicalNot:
        return ~u[0];
    case SpvOpIAdd:
        return u[0] + u[1];
    case SpvOpISub:
        return u[0] - u[1];
    case SpvOpIMul:
        return u[0] * u[1];
    case SpvOpUDiv:
        return u[0] / u[1];
    case SpvOpUMod:
    case SpvOpSMod:
    case SpvOpSRem:
        return u[0] % u[1];
    case SpvOpSDiv:
        return (uint64_t)(s[0] / s[1]);
    case SpvOpShiftLeftLogical:
        return u[0] << u[1];
    case SpvOpShiftRightLogical:
        return u[0] >> u[1];
    case SpvOpShiftRightArithmetic:
        return (uint64_t)(s[0] >> u[1]);
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd:
        return u[0] & u[1];
    case SpvOpBitwiseOr:
    case SpvOpLogicalOr:
        return u[0] | u[1];
    case SpvOpBitwiseXor:
        return u[0] ^ u[1];
    case SpvOpIEqual:
    case SpvOpLogicalEqual:
        return u[0] == u[1];
    case SpvOpINotEqual:
    case SpvOpLogicalNotEqual:
        return u[0] != u[1];
    case SpvOpULessThan:
    case SpvOpUGreaterThanEqual:
        return (u[0] < u[1]) == (operation == SpvOpULessThan);
    case SpvOpUGreaterThan:
    case SpvOpULessThanEqual:
        return (u[0] > u[1]) == (operation == SpvOpUGreaterThan);
    case SpvOpSLessThan:
    case SpvOpSGreaterThanEqual:
        return (s[0] < s[1]) == (operation == SpvOpSLessThan);
    case SpvOpSGreaterThan:
    case SpvOpSLessThanEqual:
        return (s[0] > s[1]) == (operation == SpvOpSGreaterThan);
    case SpvOpSelect:
        return u[0] ? u[1] : u[2];
    case SPVD_GLSL_OPERATION(SAbs):
        return s[0] < 0 ? 0 - u[0] : u[0];
    case SPVD_GLSL_OPERATION(UMin):
        return MIN(u[0], u[1]);
    case SPVD_GLSL_OPERATION(UMax):
        return MAX(u[0], u[1]);
    case SPVD_GLSL_OPERATION(SMin):
        return (uint64_t)MIN(s[0], s[1]);
    case SPVD_GLSL_OPERATION(SMax):
        return (uint64_t)MAX(s[0], s[1]);
    case SPVD_GLSL_OPERATION(UClamp):
        return MIN(MAX(u[0], u[1]), u[2]);
    case SPVD_GLSL_OPERATION(SClamp):
        return (uint64_t)MIN(MAX(s[0], s[1]), s[2]);
    default:
        *is_known = false;
        return 0;
    }
}

bool spvd_compute(const struct spvd_term *all, struct spvd_term *term)
{
    uint64_t u[ARRAY_LEN(term->operands)];
    int64_t s[ARRAY_LEN(term->operands)];
    for (size_t i = 0; i < ARRAY_LEN(term->operands); i++) {
        u[i] = all[term->operands[i]].value;
        s[i] = spvd_term_signed(&all[term->operands[i]]);
    }
    bool is_known = is_defined(term, u, s);
    if (is_known)
        term->value = evaluate(term->operation, u, s, &is_known) & UINT64_MAX >> (64 - term->width);
    return is_known;
}

uint32_t spvd_operation_of(const struct spvd_module *module, const uint32_t *inst,
                           uint32_t *first_word)
{
    bool is_glsl = spvd_is_glsl(module, inst) && inst[4] < GLSLstd450Count;
    *first_word = is_glsl ? 5 : 3;
    uint32_t operation = is_glsl ? SPVD_GLSL_OPERATION(Bad) + inst[4] : spvd_inst_op(inst);
    /* Every operation that spvd_compute knows is defined on ones. */
    const struct spvd_term one = { .width = 32, .value = 1 };
    struct spvd_term trial = { .operation = operation, .width = 32 };
    return spvd_compute(&one, &trial) ? operation : 0;
}
