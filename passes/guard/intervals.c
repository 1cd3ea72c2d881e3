/* The recursion here follows definitions within one loop, so its size bounds the depth. */
#include "passes/guard/intervals.h"

#include "passes/guard/descriptors.h"
#include "passes/runtime/push.h"

#define SIGN_BIT 0x80000000u

void spvd_add_overflow(struct spvd_intervals *intervals, spvd_id word)
{
    intervals->overflow =
        intervals->overflow ? spvd_math(intervals->g->b, SpvOpBitwiseOr, intervals->overflow, word)
                            : word;
}

/* The loop's own load is checked and reported where it stands. This one only must not go astray. */
static spvd_id uniform_fits(struct spvd_intervals *intervals, const uint32_t *load)
{
    struct spvd_guard *g = intervals->g;
    const struct spvd_origin *origin = spvd_origin_of(g->analysis, load[3], load);
    const struct spvd_descriptor *descriptor =
        origin->problem ? NULL : spvd_descriptor_of(g, origin);
    if (!descriptor || origin->run_time_steps || origin->offset < 0 || origin->offset > INT32_MAX)
        return spvd_constant(g->b, SpvOpConstantFalse, g->b->bool_type);
    return spvd_test_k(g->b, SpvOpUGreaterThan,
                       spvd_use(g->rt, descriptor->fields[SPVD_FIELD_STATE]),
                       (uint32_t)origin->offset + 4 + 1);
}

static bool divides(uint32_t op)
{
    return op == SpvOpUDiv || op == SpvOpSDiv || op == SpvOpUMod || op == SpvOpSRem ||
           op == SpvOpSMod;
}

spvd_id spvd_early_value(struct spvd_intervals *intervals, spvd_id id)
{
    struct spvd_guard *g = intervals->g;
    struct spvd_builder *b = g->b;
    const struct spvd_loop_inst *def = spvd_loop_def(intervals->loop, id);
    if (!def) {
        spvd_id stand_in = spvd_push_stand_in(g->rt, id);
        return stand_in ? stand_in : id;
    }
    spvd_id *early = &intervals->early[def - intervals->loop->insts];
    if (*early)
        return *early;

    uint32_t op = spvd_inst_op(def->inst), words = spvd_inst_words(def->inst);
    uint32_t *copy = memcpy(SPVD_NEW(g->context, uint32_t, words), def->inst, (size_t)words * 4);
    for (uint32_t word = 3; word < words; word++)
        if (spvd_op_word_is_id(spvd_op_info(op), word))
            copy[word] = spvd_early_value(intervals, copy[word]);
    /* The loop may never get as far as this division. */
    uint32_t count;
    if (divides(op) && !spvd_is_constant(g->module, copy[4]) &&
        spvd_can_select(g->module, copy[1], &count) && count == 1) {
        spvd_id type = spvd_type_of(g->module, def->inst[4]);
        spvd_id zero = spvd_zero(b, type);
        spvd_id one = spvd_value(b, SpvOpSNegate, type, spvd_value(b, SpvOpNot, type, zero));
        copy[4] = spvd_value(b, SpvOpSelect, type, spvd_test(b, SpvOpIEqual, copy[4], zero), one,
                             copy[4]);
    }
    *early = copy[2] = spvd_new_id(b);
    if (op != SpvOpLoad || spvd_kind_of(g->module, def->inst[3]) != SPVD_KIND_BUFFER) {
        spvd_emit_copy(b, copy);
        return *early;
    }
    spvd_id fits = uniform_fits(intervals, def->inst);
    spvd_add_overflow(intervals, spvd_select(b, fits, spvd_u32(b, 0), spvd_u32(b, 1)));
    struct spvd_if branch = spvd_if_begin(b, fits, 0);
    spvd_emit_copy(b, copy);
    spvd_if_end(b, &branch);
    return *early = spvd_if_phi(b, &branch, 0, copy[1], copy[2], spvd_zero(b, copy[1]));
}

static spvd_id as_word(struct spvd_builder *b, spvd_id value, spvd_id type)
{
    return type == b->u32 ? value : spvd_value(b, SpvOpBitcast, b->u32, value);
}

static spvd_id early_word(struct spvd_intervals *intervals, spvd_id id)
{
    struct spvd_builder *b = intervals->g->b;
    return as_word(b, spvd_early_value(intervals, id), spvd_type_of(b->module, id));
}

spvd_id spvd_exact(struct spvd_intervals *intervals, uint32_t op, spvd_id left, spvd_id right)
{
    spvd_id high;
    spvd_id low = spvd_wide_math(intervals->g->b, op, left, right, &high);
    spvd_add_overflow(intervals, high);
    return low;
}

static spvd_id not_negative(struct spvd_intervals *intervals, spvd_id word)
{
    spvd_add_overflow(intervals, spvd_math_k(intervals->g->b, SpvOpShiftRightLogical, word, 31));
    return word;
}

static spvd_id not_zero(struct spvd_intervals *intervals, spvd_id word)
{
    struct spvd_builder *b = intervals->g->b;
    spvd_id positive = spvd_glsl(b, GLSLstd450UMax, word, spvd_u32(b, 1));
    spvd_add_overflow(intervals, spvd_math(b, SpvOpBitwiseXor, word, positive));
    return positive;
}

static spvd_id first_value(struct spvd_intervals *intervals, const struct spvd_loop_inst *def)
{
    struct spvd_builder *b = intervals->g->b;
    /* A member's pointer may be made inside the loop. */
    spvd_id start = spvd_early_value(intervals, def->start);
    bool is_phi = spvd_inst_op(def->inst) == SpvOpPhi;
    return as_word(b, is_phi ? start : spvd_value(b, SpvOpLoad, def->inst[1], start), def->inst[1]);
}

spvd_id spvd_later_rounds(struct spvd_intervals *intervals)
{
    struct spvd_builder *b = intervals->g->b;
    const struct spvd_counted_loop *loop = intervals->loop;
    if (intervals->later_rounds)
        return intervals->later_rounds;
    const struct spvd_loop_inst *counter = spvd_loop_def(loop, loop->counter);
    spvd_id first = first_value(intervals, counter);
    spvd_id step = not_zero(intervals, early_word(intervals, counter->step));
    spvd_id last = early_word(intervals, loop->limit);
    /* This puts signed numbers in the order of unsigned ones. */
    if (loop->is_signed) {
        first = spvd_math_k(b, SpvOpBitwiseXor, first, SIGN_BIT);
        last = spvd_math_k(b, SpvOpBitwiseXor, last, SIGN_BIT);
    }
    if (!loop->is_inclusive)
        last = spvd_math_k(b, SpvOpISub, last, 1);
    /* The counter must not wrap past its limit. */
    spvd_exact(intervals, SpvOpIAddCarry, last, step);
    return intervals->later_rounds =
               spvd_math(b, SpvOpUDiv, spvd_math(b, SpvOpISub, last, first), step);
}

static spvd_id most_of(struct spvd_intervals *intervals, struct spvd_interval interval)
{
    if (!interval.width)
        return interval.start;
    return interval.start == spvd_u32(intervals->g->b, 0)
               ? interval.width
               : spvd_exact(intervals, SpvOpIAddCarry, interval.start, interval.width);
}

static struct spvd_interval between(struct spvd_builder *b, spvd_id least, spvd_id most)
{
    return (struct spvd_interval){ least, spvd_math(b, SpvOpISub, most, least) };
}

static struct spvd_interval up_to(struct spvd_builder *b, spvd_id most)
{
    return (struct spvd_interval){ spvd_u32(b, 0), most };
}

static struct spvd_interval interval_of(struct spvd_intervals *intervals, spvd_id id);

static struct spvd_interval of_stepping(struct spvd_intervals *intervals,
                                        const struct spvd_loop_inst *def)
{
    spvd_id step = early_word(intervals, def->step);
    spvd_id width = spvd_later_rounds(intervals);
    int64_t constant;
    if (!spvd_constant_value(intervals->g->module, def->step, &constant) || constant != 1)
        width = spvd_exact(intervals, SpvOpUMulExtended, width, step);
    if (def->has_stepped)
        width = spvd_exact(intervals, SpvOpIAddCarry, width, step);
    return (struct spvd_interval){ first_value(intervals, def), width };
}

/* Of the operands at two words, of which one has bounds. */
static struct spvd_interval of_lesser(struct spvd_intervals *intervals, const uint32_t *operands)
{
    struct spvd_builder *b = intervals->g->b;
    spvd_id most = 0;
    for (int i = 0; i < 2; i++) {
        /* A constant says enough, and the other operand's bounds might overflow. */
        if (!spvd_has_bounds(intervals->loop, operands[i]) ||
            spvd_is_constant(b->module, operands[1 - i]))
            continue;
        spvd_id own = spvd_bound_of(intervals, operands[i], SPVD_MOST);
        most = most ? spvd_min(b, most, own) : own;
    }
    return up_to(b, most ? most : spvd_u32(b, UINT32_MAX));
}

/* Its ends as signed numbers. It must not pass from the greatest of those to the least. */
static void signed_ends(struct spvd_intervals *intervals, spvd_id id, spvd_id ends[2])
{
    struct spvd_builder *b = intervals->g->b;
    struct spvd_interval interval = interval_of(intervals, id);
    ends[SPVD_LEAST] = interval.start;
    interval.start = spvd_math_k(b, SpvOpBitwiseXor, interval.start, SIGN_BIT);
    ends[SPVD_MOST] = spvd_math_k(b, SpvOpBitwiseXor, most_of(intervals, interval), SIGN_BIT);
}

static struct spvd_interval of_function(struct spvd_intervals *intervals, const uint32_t *inst)
{
    struct spvd_builder *b = intervals->g->b;
    spvd_id ends[2], other[2];
    switch (inst[4]) {
    case GLSLstd450UMin:
        return of_lesser(intervals, inst + 5);
    case GLSLstd450SAbs:
        signed_ends(intervals, inst[5], ends);
        for (int i = 0; i < 2; i++)
            ends[i] = spvd_value(b, SpvOpExtInst, b->u32, inst[3], GLSLstd450SAbs, ends[i]);
        return up_to(b, spvd_glsl(b, GLSLstd450UMax, ends[0], ends[1]));
    case GLSLstd450SMin:
    case GLSLstd450SMax:
        signed_ends(intervals, inst[5], ends);
        signed_ends(intervals, inst[6], other);
        for (int i = 0; i < 2; i++)
            ends[i] = spvd_glsl(b, inst[4], ends[i], other[i]);
        return between(b, ends[SPVD_LEAST], ends[SPVD_MOST]);
    default: /* a clamp, which is undefined unless its limits are in order */
        ends[SPVD_LEAST] = not_negative(intervals, early_word(intervals, inst[6]));
        ends[SPVD_MOST] = not_negative(intervals, early_word(intervals, inst[7]));
        return (struct spvd_interval){ ends[SPVD_LEAST],
                                       spvd_exact(intervals, SpvOpISubBorrow, ends[SPVD_MOST],
                                                  ends[SPVD_LEAST]) };
    }
}

static struct spvd_interval of_sum(struct spvd_intervals *intervals, const uint32_t *inst)
{
    struct spvd_builder *b = intervals->g->b;
    struct spvd_interval left = interval_of(intervals, inst[3]);
    struct spvd_interval right = interval_of(intervals, inst[4]);
    spvd_id start = spvd_math(b, spvd_inst_op(inst), left.start, right.start);
    if (spvd_inst_op(inst) == SpvOpISub && right.width)
        start = spvd_math(b, SpvOpISub, start, right.width);
    if (!left.width || !right.width)
        return (struct spvd_interval){ start, left.width ? left.width : right.width };
    return (struct spvd_interval){ start,
                                   spvd_exact(intervals, SpvOpIAddCarry, left.width, right.width) };
}

static struct spvd_interval scaled(struct spvd_intervals *intervals, struct spvd_interval interval,
                                   spvd_id factor)
{
    interval.start = spvd_math(intervals->g->b, SpvOpIMul, interval.start, factor);
    if (interval.width)
        interval.width = spvd_exact(intervals, SpvOpUMulExtended, interval.width, factor);
    return interval;
}

static struct spvd_interval of_product(struct spvd_intervals *intervals, const uint32_t *inst)
{
    struct spvd_interval left = interval_of(intervals, inst[3]);
    struct spvd_interval right = interval_of(intervals, inst[4]);
    if (!left.width || !right.width)
        return left.width ? scaled(intervals, left, right.start)
                          : scaled(intervals, right, left.start);
    spvd_id most = most_of(intervals, left);
    most = spvd_exact(intervals, SpvOpUMulExtended, most, most_of(intervals, right));
    return between(intervals->g->b, spvd_math(intervals->g->b, SpvOpIMul, left.start, right.start),
                   most);
}

static spvd_id shift_of(struct spvd_intervals *intervals, spvd_id id)
{
    spvd_id shift = early_word(intervals, id);
    spvd_add_overflow(intervals, spvd_math_k(intervals->g->b, SpvOpShiftRightLogical, shift, 5));
    return shift;
}

static struct spvd_interval of_quotient(struct spvd_intervals *intervals, const uint32_t *inst)
{
    struct spvd_builder *b = intervals->g->b;
    uint32_t op = spvd_inst_op(inst);
    struct spvd_interval left = interval_of(intervals, inst[3]);
    spvd_id most = most_of(intervals, left);
    spvd_id right = divides(op) ? not_zero(intervals, early_word(intervals, inst[4]))
                                : shift_of(intervals, inst[4]);
    if (op == SpvOpSDiv || op == SpvOpShiftRightArithmetic)
        not_negative(intervals, spvd_math(b, SpvOpBitwiseOr, most, right));
    op = divides(op) ? SpvOpUDiv : SpvOpShiftRightLogical;
    spvd_id least = spvd_math(b, op, left.start, right);
    return between(b, least, spvd_math(b, op, most, right));
}

static struct spvd_interval of_operation(struct spvd_intervals *intervals, const uint32_t *inst)
{
    struct spvd_builder *b = intervals->g->b;
    switch (spvd_inst_op(inst)) {
    case SpvOpBitcast:
    case SpvOpCopyObject:
        return interval_of(intervals, inst[3]);
    case SpvOpExtInst:
        return of_function(intervals, inst);
    case SpvOpIAdd:
    case SpvOpISub:
        return of_sum(intervals, inst);
    case SpvOpIMul:
        return of_product(intervals, inst);
    case SpvOpShiftLeftLogical: {
        spvd_id factor =
            spvd_math(b, SpvOpShiftLeftLogical, spvd_u32(b, 1), shift_of(intervals, inst[4]));
        return scaled(intervals, interval_of(intervals, inst[3]), factor);
    }
    case SpvOpBitwiseAnd:
        return of_lesser(intervals, inst + 3);
    case SpvOpBitwiseOr: {
        spvd_id left = spvd_bound_of(intervals, inst[3], SPVD_MOST);
        return up_to(b, spvd_exact(intervals, SpvOpIAddCarry, left,
                                   spvd_bound_of(intervals, inst[4], SPVD_MOST)));
    }
    case SpvOpUMod:
        return up_to(
            b, spvd_math_k(b, SpvOpISub, not_zero(intervals, early_word(intervals, inst[4])), 1));
    default:
        return of_quotient(intervals, inst);
    }
}

static struct spvd_interval interval_of(struct spvd_intervals *intervals, spvd_id id)
{
    const struct spvd_loop_inst *def = spvd_loop_def(intervals->loop, id);
    if (!def || def->change == SPVD_UNCHANGING)
        return (struct spvd_interval){ early_word(intervals, id), 0 };
    if (def->change == SPVD_ARBITRARY) /* only in a module that mixes up its types */
        return up_to(intervals->g->b, spvd_u32(intervals->g->b, UINT32_MAX));
    struct spvd_interval *known = &intervals->known[def - intervals->loop->insts];
    if (!known->start)
        *known = def->change == SPVD_STEPPING ? of_stepping(intervals, def)
                 : def->change == SPVD_ALIAS  ? interval_of(intervals, def->start)
                                              : of_operation(intervals, def->inst);
    return *known;
}

spvd_id spvd_bound_of(struct spvd_intervals *intervals, spvd_id id, enum spvd_bound bound)
{
    struct spvd_interval interval = interval_of(intervals, id);
    /* The start is the least only if the interval does not wrap, which this tests. */
    spvd_id most = most_of(intervals, interval);
    return bound == SPVD_MOST ? most : interval.start;
}
