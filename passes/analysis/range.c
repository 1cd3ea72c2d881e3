#include "passes/analysis/range.h"

/* Products of factors up to this do not overflow, nor do their differences. */
#define MAX_FACTOR ((int64_t)INT32_MAX)

struct spvd_word_range spvd_range_read(struct spvd_word_range range, bool is_signed)
{
    int64_t least = is_signed ? (int64_t)(int32_t)range.least : (int64_t)(uint32_t)range.least;
    struct spvd_word_range all =
        is_signed ? (struct spvd_word_range){ INT32_MIN, INT32_MAX } : SPVD_ANY_WORD;
    int64_t width = range.most - range.least;
    return width <= all.most - least ? (struct spvd_word_range){ least, least + width } : all;
}

/* Of exact results, which may have more than 32 bits. */
static struct spvd_word_range wrap(int64_t least, int64_t most)
{
    if (most - least >= UINT32_MAX)
        return SPVD_ANY_WORD;
    return (struct spvd_word_range){ (int32_t)least, (int32_t)least + (most - least) };
}

static struct spvd_word_range multiply(struct spvd_word_range a, struct spvd_word_range b)
{
    if (MAX(MAX(a.most, -a.least), MAX(b.most, -b.least)) > MAX_FACTOR)
        return SPVD_ANY_WORD;
    const int64_t ends[] = { a.least * b.least, a.least * b.most, a.most * b.least,
                             a.most * b.most };
    return wrap(MIN(MIN(ends[0], ends[1]), MIN(ends[2], ends[3])),
                MAX(MAX(ends[0], ends[1]), MAX(ends[2], ends[3])));
}

static struct spvd_word_range lesser(struct spvd_word_range a, struct spvd_word_range b)
{
    return (struct spvd_word_range){ MIN(a.least, b.least), MIN(a.most, b.most) };
}

static struct spvd_word_range greater(struct spvd_word_range a, struct spvd_word_range b)
{
    return (struct spvd_word_range){ MAX(a.least, b.least), MAX(a.most, b.most) };
}

/* A result that is undefined for some of the operands can be anything. */
static struct spvd_word_range divide(uint32_t operation, struct spvd_word_range a,
                                     struct spvd_word_range b)
{
    if (a.least < 0 || b.least < 1)
        return SPVD_ANY_WORD;
    if (operation == SpvOpUDiv || operation == SpvOpSDiv)
        return (struct spvd_word_range){ a.least / b.most, a.most / b.least };
    return (struct spvd_word_range){ 0, MIN(a.most, b.most - 1) };
}

static struct spvd_word_range shift(uint32_t operation, struct spvd_word_range a,
                                    struct spvd_word_range by)
{
    if (by.least < 0 || by.most >= 32)
        return SPVD_ANY_WORD;
    if (operation == SpvOpShiftLeftLogical)
        return multiply(a,
                        (struct spvd_word_range){ (int64_t)1 << by.least, (int64_t)1 << by.most });
    return (struct spvd_word_range){ MIN(a.least >> by.least, a.least >> by.most),
                                     MAX(a.most >> by.least, a.most >> by.most) };
}

static bool reads_signs(uint32_t operation)
{
    switch (operation) {
    case SpvOpUDiv:
    case SpvOpUMod:
    case SpvOpShiftRightLogical:
    case SpvOpBitwiseAnd:
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
    case SPVD_GLSL_OPERATION(UMin):
    case SPVD_GLSL_OPERATION(UMax):
    case SPVD_GLSL_OPERATION(UClamp):
        return false;
    default:
        return true;
    }
}

struct spvd_word_range spvd_range_compute(uint32_t operation,
                                          const struct spvd_word_range operands[3])
{
    bool is_signed = reads_signs(operation);
    struct spvd_word_range a = spvd_range_read(operands[0], is_signed);
    struct spvd_word_range b = spvd_range_read(operands[1], is_signed);
    struct spvd_word_range c = spvd_range_read(operands[2], is_signed);
    switch (operation) {
    case SpvOpIAdd:
        return wrap(a.least + b.least, a.most + b.most);
    case SpvOpISub:
        return wrap(a.least - b.most, a.most - b.least);
    case SpvOpSNegate:
        return wrap(-a.most, -a.least);
    case SpvOpIMul:
        return multiply(a, b);
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSMod:
    case SpvOpSRem:
        return divide(operation, a, b);
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return shift(operation, a, b);
    case SpvOpBitwiseAnd:
        return (struct spvd_word_range){ 0, MIN(a.most, b.most) };
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
        return (struct spvd_word_range){
            0, (int64_t)(UINT64_MAX >> __builtin_clzll((uint64_t)(a.most | b.most | 1)))
        };
    case SpvOpSelect:
        return (struct spvd_word_range){ MIN(b.least, c.least), MAX(b.most, c.most) };
    case SPVD_GLSL_OPERATION(SAbs):
        return (struct spvd_word_range){ 0, MAX(a.most, -a.least) };
    case SPVD_GLSL_OPERATION(UMin):
    case SPVD_GLSL_OPERATION(SMin):
        return lesser(a, b);
    case SPVD_GLSL_OPERATION(UMax):
    case SPVD_GLSL_OPERATION(SMax):
        return greater(a, b);
    case SPVD_GLSL_OPERATION(UClamp):
    case SPVD_GLSL_OPERATION(SClamp):
        return b.most <= c.least ? lesser(greater(a, b), c) : SPVD_ANY_WORD;
    default:
        return SPVD_ANY_WORD;
    }
}

struct spvd_word_range spvd_range_narrow(struct spvd_word_range range, uint32_t comparison,
                                         struct spvd_word_range other)
{
    const struct spvd_ordering ordering = spvd_ordering_of(comparison);
    bool is_signed = spvd_is_ordering(comparison) && ordering.is_signed;
    bool is_strict = !ordering.is_inclusive;
    struct spvd_word_range left = spvd_range_read(range, is_signed);
    other = spvd_range_read(other, is_signed);
    if (comparison == SpvOpIEqual)
        left = (struct spvd_word_range){ MAX(left.least, other.least), MIN(left.most, other.most) };
    else if (comparison == SpvOpINotEqual)
        left.least += other.least == other.most && other.least == left.least;
    else if (ordering.is_less)
        left.most = MIN(left.most, other.most - is_strict);
    else
        left.least = MAX(left.least, other.least + is_strict);
    /* Reading it with the other sign may have lost more than the comparison gives. */
    return left.least <= left.most && left.most - left.least < range.most - range.least ? left
                                                                                        : range;
}
