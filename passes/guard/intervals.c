/* The recursion here follows definitions within one loop, so its size bounds the depth. */
#include "passes/guard/intervals.h"

#include "passes/guard/descriptors.h"
#include "passes/runtime/push.h"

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
    if (!loop->is_inclusive)
        last = spvd_math_k(b, SpvOpISub, last, 1);
    /* The counter must not wrap past its limit. */
    spvd_id beyond = spvd_exact(intervals, SpvOpIAddCarry, last, step);
    if (loop->is_signed)
        not_negative(intervals, spvd_math(b, SpvOpBitwiseOr, first, beyond));
    return intervals->later_rounds =
               spvd_math(b, SpvOpUDiv, spvd_math(b, SpvOpISub, last, first), step);
}

static spvd_id bound_of_stepping(struct spvd_intervals *intervals, const struct spvd_loop_inst *def,
                                 enum spvd_bound bound)
{
    if (bound == SPVD_LEAST)
        return first_value(intervals, def);
    spvd_id step = early_word(intervals, def->step);
    spvd_id growth = spvd_exact(intervals, SpvOpUMulExtended, spvd_later_rounds(intervals), step);
    spvd_id most = spvd_exact(intervals, SpvOpIAddCarry, first_value(intervals, def), growth);
    return def->has_stepped ? spvd_exact(intervals, SpvOpIAddCarry, most, step) : most;
}

static spvd_id bound_of_mask(struct spvd_intervals *intervals, const uint32_t *inst)
{
    spvd_id most = 0;
    for (int word = 3; word <= 4; word++) {
        /* A constant mask says enough, and the other operand's bounds might overflow. */
        if (!spvd_has_bounds(intervals->loop, inst[word]) ||
            spvd_is_constant(intervals->g->module, inst[7 - word]))
            continue;
        spvd_id own = spvd_bound_of(intervals, inst[word], SPVD_MOST);
        most = most ? spvd_min(intervals->g->b, most, own) : own;
    }
    return most ? most : spvd_u32(intervals->g->b, UINT32_MAX);
}

static spvd_id bound_of_operation(struct spvd_intervals *intervals, const uint32_t *inst,
                                  enum spvd_bound bound)
{
    struct spvd_builder *b = intervals->g->b;
    uint32_t op = spvd_inst_op(inst);
    int64_t constant = 0;
    if (op == SpvOpBitwiseAnd || op == SpvOpUMod || op == SpvOpBitwiseOr) {
        if (bound == SPVD_LEAST)
            return spvd_u32(b, 0);
        if (op == SpvOpBitwiseAnd)
            return bound_of_mask(intervals, inst);
        if (op == SpvOpUMod)
            return spvd_math_k(b, SpvOpISub, not_zero(intervals, early_word(intervals, inst[4])),
                               1);
    }
    spvd_id left = spvd_bound_of(intervals, inst[3], bound);
    if (op == SpvOpBitcast || op == SpvOpCopyObject)
        return left;
    bool adds_negative =
        op == SpvOpIAdd && spvd_constant_value(b->module, inst[4], &constant) && constant < 0;
    if (op == SpvOpISub || adds_negative) {
        spvd_id right = adds_negative ? spvd_u32(b, (uint32_t)-constant)
                                      : spvd_bound_of(intervals, inst[4],
                                                      bound == SPVD_MOST ? SPVD_LEAST : SPVD_MOST);
        return spvd_exact(intervals, SpvOpISubBorrow, left, right);
    }
    spvd_id right = spvd_bound_of(intervals, inst[4], bound);
    if (op == SpvOpSDiv || op == SpvOpShiftRightArithmetic)
        not_negative(intervals, spvd_math(b, SpvOpBitwiseOr, left, right));
    switch (op) {
    case SpvOpIMul:
        return spvd_exact(intervals, SpvOpUMulExtended, left, right);
    case SpvOpUDiv:
    case SpvOpSDiv:
        return spvd_math(b, SpvOpUDiv, left, not_zero(intervals, right));
    case SpvOpIAdd:
    case SpvOpBitwiseOr:
        return spvd_exact(intervals, SpvOpIAddCarry, left, right);
    default:
        spvd_add_overflow(intervals, spvd_math_k(b, SpvOpShiftRightLogical, right, 5));
        return op == SpvOpShiftLeftLogical ? spvd_exact(intervals, SpvOpUMulExtended, left,
                                                        spvd_math(b, op, spvd_u32(b, 1), right))
                                           : spvd_math(b, SpvOpShiftRightLogical, left, right);
    }
}

static spvd_id one_bound(struct spvd_intervals *intervals, const struct spvd_loop_inst *def,
                         enum spvd_bound bound)
{
    spvd_id *known = &intervals->bounds[def - intervals->loop->insts][bound];
    if (*known)
        return *known;
    return *known = def->change == SPVD_STEPPING ? bound_of_stepping(intervals, def, bound)
                    : def->change == SPVD_ALIAS  ? spvd_bound_of(intervals, def->start, bound)
                                                 : bound_of_operation(intervals, def->inst, bound);
}

spvd_id spvd_bound_of(struct spvd_intervals *intervals, spvd_id id, enum spvd_bound bound)
{
    const struct spvd_loop_inst *def = spvd_loop_def(intervals->loop, id);
    if (!def || def->change == SPVD_UNCHANGING)
        return early_word(intervals, id);
    if (def->change == SPVD_ARBITRARY) /* only in a module that mixes up its types */
        return spvd_u32(intervals->g->b, bound == SPVD_MOST ? UINT32_MAX : 0);
    /* Each bound holds only if nothing wraps at the other end. */
    uint32_t op = spvd_inst_op(def->inst);
    int64_t constant = 0;
    bool falls =
        op == SpvOpISub ||
        (op == SpvOpIAdd && spvd_constant_value(intervals->g->module, def->inst[4], &constant) &&
         constant < 0);
    if (bound == SPVD_LEAST || falls)
        one_bound(intervals, def, bound == SPVD_MOST ? SPVD_LEAST : SPVD_MOST);
    return one_bound(intervals, def, bound);
}
