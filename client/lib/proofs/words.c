#include "client/lib/proofs/words.h"

#include "common/macros.h"

static const struct words any_boolean = { 0, 1, 1 };

static int64_t common_divisor(int64_t a, int64_t b)
{
    a = a < 0 ? -a : a;
    b = b < 0 ? -b : b;
    while (b != 0 && a != 1) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The greatest power of two, up to 2^32, that a number is a multiple of. */
static int64_t lowest_bit(int64_t number)
{
    number |= WORD_COUNT;
    return number & -number;
}

static int64_t alignment_of(struct words a)
{
    return lowest_bit(a.least | a.stride);
}

/* Only the powers of two in a stride outlast a wrap. */
static struct words all_congruent(int64_t member, int64_t stride, int64_t origin)
{
    const int64_t power = lowest_bit(stride), least = origin + ((member - origin) & (power - 1));
    return (struct words){ least, least + WORD_COUNT - power, power == WORD_COUNT ? 0 : power };
}

struct words spvd_words_between(int64_t least, int64_t most, int64_t stride)
{
    int64_t width;
    if (most < least)
        return NO_WORD;
    stride = MAX(stride, 1);
    if (__builtin_sub_overflow(most, least, &width) || width >= WORD_COUNT)
        return all_congruent((uint32_t)least, stride, 0);
    width -= stride > 1 ? width % stride : 0;
    return (struct words){ (uint32_t)least, (uint32_t)least + width, width ? stride : 0 };
}

struct words spvd_words_read(struct words a, bool is_signed)
{
    const int64_t origin = is_signed ? INT32_MIN : 0, width = a.most - a.least;
    const int64_t least = origin + (uint32_t)(a.least - origin);
    return least + width < origin + WORD_COUNT ? (struct words){ least, least + width, a.stride }
                                               : all_congruent(least, a.stride, origin);
}

static struct words part_between(struct words a, int64_t least, int64_t most)
{
    const int64_t stride = MAX(a.stride, 1);
    if (least > a.most || most < a.least)
        return NO_WORD;
    if (least > a.least)
        a.least += (least - a.least + stride - 1) / stride * stride;
    if (most < a.most)
        a.most -= (a.most - most + stride - 1) / stride * stride;
    return a;
}

/* Two arcs of a circle can overlap at both ends. */
struct words spvd_words_meet(struct words a, struct words b)
{
    if (spvd_words_are_none(a) || spvd_words_are_none(b))
        return NO_WORD;
    if (a.stride != 0 && (b.stride == 0 || b.stride > a.stride))
        return spvd_words_meet(b, a);
    const int64_t start = a.least + (uint32_t)(b.least - a.least), width = b.most - b.least;
    const struct words low = part_between(a, start - WORD_COUNT, start - WORD_COUNT + width);
    const struct words high = part_between(a, start, start + width);
    if (spvd_words_are_none(low) || spvd_words_are_none(high)) {
        const struct words only = spvd_words_are_none(low) ? high : low;
        return spvd_words_between(only.least, only.most, a.stride);
    }
    if (low.most + WORD_COUNT - high.least < high.most - low.least)
        return spvd_words_between(high.least, low.most + WORD_COUNT, lowest_bit(a.stride));
    return spvd_words_between(low.least, high.most, a.stride);
}

static struct words hull(struct words a, struct words b)
{
    const int64_t stride = common_divisor(common_divisor(a.stride, b.stride), a.least - b.least);
    return spvd_words_between(MIN(a.least, b.least), MAX(a.most, b.most), stride);
}

struct words spvd_words_join(struct words a, struct words b)
{
    if (spvd_words_are_none(a) || spvd_words_are_none(b))
        return spvd_words_are_none(a) ? b : a;
    const struct words plain = hull(spvd_words_read(a, false), spvd_words_read(b, false));
    const struct words with_sign = hull(spvd_words_read(a, true), spvd_words_read(b, true));
    return with_sign.most - with_sign.least < plain.most - plain.least ? with_sign : plain;
}

struct words spvd_words_add(struct words a, struct words b)
{
    return spvd_words_between(a.least + b.least, a.most + b.most,
                              common_divisor(a.stride, b.stride));
}

struct words spvd_words_subtract(struct words a, struct words b)
{
    return spvd_words_between(a.least - b.most, a.most - b.least,
                              common_divisor(a.stride, b.stride));
}

/* The same words, as the numbers that lie nearest to zero. */
static struct words centred(struct words a)
{
    const int64_t shift = a.least + a.most >= WORD_COUNT ? WORD_COUNT : 0;
    return (struct words){ a.least - shift, a.most - shift, a.stride };
}

static struct words multiply(struct words a, struct words b)
{
    const int64_t far = (int64_t)1 << 60;
    if (spvd_words_are_one(a) && spvd_words_are_one(b))
        return spvd_word((uint32_t)((uint64_t)a.least * (uint64_t)b.least));
    a = centred(a);
    b = centred(b);
    const int64_t factors[][2] = { { a.least, b.least },  { a.least, b.most },
                                   { a.most, b.least },   { a.most, b.most },
                                   { a.least, b.stride }, { a.stride, b.least },
                                   { a.stride, b.stride } };
    int64_t least = far, most = -far, stride = 0, product;
    for (size_t i = 0; i < ARRAY_LEN(factors); i++) {
        if (__builtin_mul_overflow(factors[i][0], factors[i][1], &product) || product > far ||
            product < -far)
            return all_congruent(0, MIN(alignment_of(a), 1 << 16) * MIN(alignment_of(b), 1 << 15),
                                 0);
        if (i >= 4) {
            stride = common_divisor(stride, product);
        } else {
            least = MIN(least, product);
            most = MAX(most, product);
        }
    }
    return spvd_words_between(least, most, stride);
}

/* These take operands that have been read. What is undefined for some of them can be anything. */

static struct words divide(struct words a, struct words b)
{
    if (b.least < 1)
        return ANY_WORD;
    const bool keeps_stride = spvd_words_are_one(b) && a.least >= 0 && a.stride % b.least == 0;
    return spvd_words_between(MIN(a.least / b.most, a.least / b.least),
                              MAX(a.most / b.least, a.most / b.most),
                              keeps_stride ? a.stride / b.least : 1);
}

/* Vulkan leaves the remainder of a negative number to the device. */
static struct words remainder_of(struct words a, struct words b)
{
    if (a.least < 0 || b.least < 1)
        return ANY_WORD;
    if (a.most < b.least)
        return a;
    if (!spvd_words_are_one(b))
        return spvd_words_between(0, MIN(a.most, b.most - 1), 1);
    if (a.least / b.least == a.most / b.least)
        return spvd_words_between(a.least % b.least, a.most % b.least, a.stride);
    const int64_t stride = common_divisor(a.stride, b.least);
    return spvd_words_between(a.least % stride, b.least - 1, stride);
}

static struct words shift(struct words a, struct words by, bool is_left)
{
    if (by.least < 0 || by.most >= 32)
        return ANY_WORD;
    const int64_t least = (int64_t)1 << by.least, most = (int64_t)1 << by.most;
    const struct words powers = spvd_words_between(least, most, least);
    if (is_left)
        return multiply(a, powers);
    if (a.least >= 0)
        return divide(a, powers);
    return spvd_words_between(a.least >> by.least, MAX(a.most >> by.least, a.most >> by.most), 1);
}

static struct words bit_and(struct words a, struct words b)
{
    if (spvd_words_are_one(a) && spvd_words_are_one(b))
        return spvd_word(a.least & b.least);
    if (spvd_words_are_one(a))
        return bit_and(b, a);
    const int64_t unit = alignment_of(b), end = b.least + unit;
    /* A mask of adjacent bits takes a remainder, and then rounds it down. */
    if (spvd_words_are_one(b) && b.least != 0 && !(end & (end - 1))) {
        const struct words units =
            divide(remainder_of(a, (struct words){ end, end, 0 }), spvd_word(unit));
        return spvd_words_between(units.least * unit, units.most * unit, units.stride * unit);
    }
    return spvd_words_between(0, MIN(a.most, b.most), MAX(alignment_of(a), unit));
}

static struct words bit_or(struct words a, struct words b, bool is_exclusive)
{
    if (spvd_words_are_one(a) && spvd_words_are_one(b))
        return spvd_word(is_exclusive ? a.least ^ b.least : a.least | b.least);
    if (a.most < alignment_of(b) || b.most < alignment_of(a))
        return spvd_words_add(a, b);
    const int64_t ones = (int64_t)(UINT32_MAX >> __builtin_clz((uint32_t)(a.most | b.most)));
    return spvd_words_between(is_exclusive ? 0 : MAX(a.least, b.least), MIN(ones, a.most + b.most),
                              1);
}

static struct words extreme(struct words a, struct words b, bool is_greater)
{
    const int64_t stride = common_divisor(common_divisor(a.stride, b.stride), a.least - b.least);
    if (a.most <= b.least || b.most <= a.least)
        return (a.most <= b.least) == is_greater ? b : a;
    return is_greater ? (struct words){ MAX(a.least, b.least), MAX(a.most, b.most), stride }
                      : (struct words){ MIN(a.least, b.least), MIN(a.most, b.most), stride };
}

static struct words truth(bool is_certain, bool is_impossible)
{
    return is_certain || is_impossible ? spvd_word(is_certain) : any_boolean;
}

/* A step that could carry the counter past the greatest number may never end its loop. */
static struct words rounds(const struct words operands[3], bool is_signed, bool is_inclusive)
{
    const struct words start = operands[0], step = spvd_words_read(operands[1], true);
    const int64_t last = operands[2].most - !is_inclusive;
    if (last < start.least)
        return spvd_word(0);
    if (step.least < 1 || last + step.most > (is_signed ? INT32_MAX : UINT32_MAX))
        return ANY_WORD;
    return spvd_words_between(0, (last - start.least) / step.least + 1, 1);
}

static struct words reach(struct words base, struct words index, struct words stride)
{
    if (index.most > INT32_MAX)
        return ANY_WORD;
    return spvd_words_between(MIN(base.least + index.least * stride.least, UINT32_MAX),
                              MIN(base.most + index.most * stride.most, UINT32_MAX), 1);
}

static bool reads_signs(enum spvd_operator kind)
{
    return kind == SPVD_IS_SHRINKING || kind == SPVD_IS_SIGNED_ROUND_BELOW ||
           kind == SPVD_IS_SIGNED_ROUND_AT_MOST || kind == SPVD_IS_SIGNED_QUOTIENT ||
           kind == SPVD_IS_SIGNED_REMAINDER || kind == SPVD_IS_SIGNED_SHIFT_RIGHT ||
           kind == SPVD_IS_SIGNED_MINIMUM || kind == SPVD_IS_SIGNED_MAXIMUM ||
           kind == SPVD_IS_SIGNED_CLAMP || kind == SPVD_IS_SIGNED_LESS;
}

static struct words compute_read(enum spvd_operator kind, const struct words read[3])
{
    const struct words a = read[0], b = read[1], c = read[2];
    switch (kind) {
    case SPVD_IS_BELOW:
        return a.most > 0 ? spvd_words_between(0, a.most - 1, 1) : ANY_WORD;
    case SPVD_IS_SHRINKING:
        return a.least >= 0 ? spvd_words_between(0, a.most, 1) : ANY_WORD;
    case SPVD_IS_ROUND_BELOW:
    case SPVD_IS_SIGNED_ROUND_BELOW:
        return rounds(read, reads_signs(kind), false);
    case SPVD_IS_ROUND_AT_MOST:
    case SPVD_IS_SIGNED_ROUND_AT_MOST:
        return rounds(read, reads_signs(kind), true);
    case SPVD_IS_TESTED_DIFFERENCE:
        return c.most > 0 ? spvd_words_subtract(a, b)
                          : spvd_words_meet(spvd_words_subtract(a, b),
                                            spvd_words_between(0, a.most - b.least, 1));
    case SPVD_IS_HIGH_PRODUCT:
        return spvd_words_between((int64_t)((uint64_t)a.least * (uint64_t)b.least >> 32),
                                  (int64_t)((uint64_t)a.most * (uint64_t)b.most >> 32), 1);
    case SPVD_IS_QUOTIENT:
    case SPVD_IS_SIGNED_QUOTIENT:
        return divide(a, b);
    case SPVD_IS_REMAINDER:
    case SPVD_IS_SIGNED_REMAINDER:
        return remainder_of(a, b);
    case SPVD_IS_SHIFT_RIGHT:
    case SPVD_IS_SIGNED_SHIFT_RIGHT:
        return shift(a, b, false);
    case SPVD_IS_BIT_AND:
        return bit_and(a, b);
    case SPVD_IS_BIT_OR:
    case SPVD_IS_BIT_XOR:
        return bit_or(a, b, kind == SPVD_IS_BIT_XOR);
    case SPVD_IS_MINIMUM:
    case SPVD_IS_SIGNED_MINIMUM:
        return extreme(a, b, false);
    case SPVD_IS_MAXIMUM:
    case SPVD_IS_SIGNED_MAXIMUM:
        return extreme(a, b, true);
    case SPVD_IS_CLAMP:
    case SPVD_IS_SIGNED_CLAMP:
        return b.most <= c.least ? extreme(extreme(a, b, true), c, false) : ANY_WORD;
    case SPVD_IS_LESS:
    case SPVD_IS_SIGNED_LESS:
        return truth(a.most < b.least, a.least >= b.most);
    case SPVD_IS_NOT:
        return truth(a.most == 0, a.least > 0);
    case SPVD_IS_AND:
        return truth(a.least > 0 && b.least > 0, a.most == 0 || b.most == 0);
    case SPVD_IS_OR:
        return truth(a.least > 0 || b.least > 0, a.most == 0 && b.most == 0);
    case SPVD_IS_REACH:
        return reach(a, b, c);
    default:
        return ANY_WORD;
    }
}

struct words spvd_words_compute(enum spvd_operator kind, const struct words operands[3])
{
    const struct words a = operands[0], b = operands[1];
    switch (kind) {
    case SPVD_IS_SUM:
        return spvd_words_add(a, b);
    case SPVD_IS_DIFFERENCE:
        return spvd_words_subtract(a, b);
    case SPVD_IS_PRODUCT:
        return multiply(a, b);
    case SPVD_IS_SHIFT_LEFT:
        return shift(a, spvd_words_read(b, false), true);
    case SPVD_IS_EQUAL:
        return truth(spvd_words_are_one(a) && spvd_words_are_one(b) && a.least == b.least,
                     spvd_words_are_none(spvd_words_meet(a, b)));
    default:
        break;
    }
    struct words read[3];
    for (size_t i = 0; i < ARRAY_LEN(read); i++)
        read[i] = spvd_words_read(operands[i], reads_signs(kind));
    const struct words result = compute_read(kind, read);
    return spvd_words_between(result.least, result.most, result.stride);
}
