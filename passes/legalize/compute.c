/* Integer and boolean arithmetic, as a device does it. */
#include "passes/legalize/terms.h"

#define GLSL(name) (0x10000u + GLSLstd450##name)

uint32_t spvd_operation_of(const struct spvd_module *module, const uint32_t *inst,
                           uint32_t *first_word)
{
    bool is_glsl = spvd_inst_op(inst) == SpvOpExtInst && spvd_is_glsl(module, inst) &&
                   inst[4] < GLSLstd450Count;
    *first_word = is_glsl ? 5 : 3;
    uint32_t operation = is_glsl ? GLSL(Bad) + inst[4] : spvd_inst_op(inst);
    /* Every operation that spvd_compute knows is defined on ones. */
    const struct spvd_term one = { .width = 32, .value = 1 };
    struct spvd_term trial = { .operation = operation, .width = 32 };
    return spvd_compute(&one, &trial) ? operation : 0;
}

int64_t spvd_term_signed(const struct spvd_term *term)
{
    uint32_t unused = term->width ? 64 - term->width : 0;
    return (int64_t)(term->value << unused) >> unused;
}

struct operand {
    uint64_t u;
    int64_t s;
};

static bool compare(uint32_t operation, struct operand a, struct operand b, uint64_t *result)
{
    switch (operation) {
    case SpvOpIEqual:
    case SpvOpLogicalEqual:
        *result = a.u == b.u;
        return true;
    case SpvOpINotEqual:
    case SpvOpLogicalNotEqual:
        *result = a.u != b.u;
        return true;
    case SpvOpULessThan:
    case SpvOpUGreaterThanEqual:
        *result = (a.u < b.u) == (operation == SpvOpULessThan);
        return true;
    case SpvOpUGreaterThan:
    case SpvOpULessThanEqual:
        *result = (a.u > b.u) == (operation == SpvOpUGreaterThan);
        return true;
    case SpvOpSLessThan:
    case SpvOpSGreaterThanEqual:
        *result = (a.s < b.s) == (operation == SpvOpSLessThan);
        return true;
    case SpvOpSGreaterThan:
    case SpvOpSLessThanEqual:
        *result = (a.s > b.s) == (operation == SpvOpSGreaterThan);
        return true;
    default:
        return false;
    }
}

/* These are undefined for some operands. */
static bool divide_or_shift(uint32_t operation, uint32_t width, struct operand a, struct operand b,
                            uint64_t *result)
{
    switch (operation) {
    case SpvOpUDiv:
        *result = b.u ? a.u / b.u : 0;
        return b.u != 0;
    case SpvOpUMod:
        *result = b.u ? a.u % b.u : 0;
        return b.u != 0;
    case SpvOpSDiv:
        *result = b.s > 0 ? (uint64_t)(a.s / b.s) : 0;
        return b.s > 0;
    case SpvOpSMod:
    case SpvOpSRem:
        /* Vulkan leaves the remainder of a negative number to the device. */
        *result = b.s > 0 ? (uint64_t)(a.s % b.s) : 0;
        return b.s > 0 && a.s >= 0;
    case SpvOpShiftLeftLogical:
        *result = a.u << b.u % 64;
        return b.u < width;
    case SpvOpShiftRightLogical:
        *result = a.u >> b.u % 64;
        return b.u < width;
    case SpvOpShiftRightArithmetic:
        *result = (uint64_t)(a.s >> b.u % 64);
        return b.u < width;
    default:
        return compare(operation, a, b, result);
    }
}

static bool choose(uint32_t operation, uint32_t width, const struct operand *x, uint64_t *result)
{
    switch (operation) {
    case SpvOpSelect:
        *result = x[0].u ? x[1].u : x[2].u;
        return true;
    case GLSL(SAbs):
        *result = x[0].s < 0 ? 0 - x[0].u : x[0].u;
        return true;
    case GLSL(UMin):
        *result = MIN(x[0].u, x[1].u);
        return true;
    case GLSL(UMax):
        *result = MAX(x[0].u, x[1].u);
        return true;
    case GLSL(SMin):
        *result = (uint64_t)MIN(x[0].s, x[1].s);
        return true;
    case GLSL(SMax):
        *result = (uint64_t)MAX(x[0].s, x[1].s);
        return true;
    case GLSL(UClamp):
        *result = MIN(MAX(x[0].u, x[1].u), x[2].u);
        return x[1].u <= x[2].u;
    case GLSL(SClamp):
        *result = (uint64_t)MIN(MAX(x[0].s, x[1].s), x[2].s);
        return x[1].s <= x[2].s;
    default:
        return divide_or_shift(operation, width, x[0], x[1], result);
    }
}

bool spvd_compute(const struct spvd_term *all, struct spvd_term *term)
{
    struct operand x[ARRAY_LEN(term->operands)];
    for (size_t i = 0; i < ARRAY_LEN(x); i++)
        x[i] = (struct operand){ all[term->operands[i]].value,
                                 spvd_term_signed(&all[term->operands[i]]) };
    uint64_t result;
    switch (term->operation) {
    case SpvOpCopyObject:
    case SpvOpBitcast:
    case SpvOpUConvert:
        result = x[0].u;
        break;
    case SpvOpSConvert:
        result = (uint64_t)x[0].s;
        break;
    case SpvOpSNegate:
        result = 0 - x[0].u;
        break;
    case SpvOpNot:
    case SpvOpLogicalNot:
        result = ~x[0].u;
        break;
    case SpvOpIAdd:
        result = x[0].u + x[1].u;
        break;
    case SpvOpISub:
        result = x[0].u - x[1].u;
        break;
    case SpvOpIMul:
        result = x[0].u * x[1].u;
        break;
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd:
        result = x[0].u & x[1].u;
        break;
    case SpvOpBitwiseOr:
    case SpvOpLogicalOr:
        result = x[0].u | x[1].u;
        break;
    case SpvOpBitwiseXor:
        result = x[0].u ^ x[1].u;
        break;
    default:
        if (!choose(term->operation, term->width, x, &result))
            return false;
    }
    term->value = result & UINT64_MAX >> (64 - term->width);
    return true;
}
