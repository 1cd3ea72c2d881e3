#include "passes/analysis/bounded.h"

#include "passes/analysis/compute.h"
#include "passes/analysis/exits.h"
#include "passes/analysis/writes.h"

/* Of instructions that are looked at for one loop, which also bounds the recursion. */
#define MAX_WORK 200u

enum motion { MOTION_UNKNOWN, MOTION_UP, MOTION_DOWN, MOTION_DOUBLES, MOTION_HALVES };

struct loop {
    const struct spvd_module *module;
    const struct spvd_cfg *cfg;
    struct spvd_writes writes;
    uint32_t header, merge;
    uint32_t work;
};

static const uint32_t *source_of(struct loop *loop, spvd_id id)
{
    const uint32_t *def = spvd_def(loop->module, id);
    while (loop->work++ < MAX_WORK) {
        if (spvd_inst_op(def) != SpvOpBitcast && spvd_inst_op(def) != SpvOpCopyObject)
            return def;
        def = spvd_def(loop->module, def[3]);
    }
    return spvd_no_inst;
}

static bool is_constant(struct loop *loop, spvd_id id, int64_t *value)
{
    const uint32_t *def = source_of(loop, id);
    return spvd_constant_value(loop->module, spvd_inst_result(def), value);
}

/* A step that specialization or the device gives, such as a workgroup's size, counts as two. */
static int64_t step_of(struct loop *loop, spvd_id id)
{
    const struct spvd_module *module = loop->module;
    int64_t value;
    if (is_constant(loop, id, &value))
        return value;
    const uint32_t *def = source_of(loop, id);
    uint32_t op = spvd_inst_op(def), built_in = 0;
    if (op == SpvOpLoad)
        spvd_find_decoration(module, spvd_base_of(module, def[3], NULL), SPVD_NO_MEMBER,
                             SpvDecorationBuiltIn, &built_in);
    bool is_size = built_in == SpvBuiltInNumWorkgroups || built_in == SpvBuiltInSubgroupSize ||
                   built_in == SpvBuiltInNumSubgroups;
    return is_size || spvd_is_constant(module, op == SpvOpCompositeExtract ? def[3] : def[2]) ? 2
                                                                                              : 0;
}

/* The writes of the loop that may reach a variable. A call may reach any private one. */
static struct spvd_writes writes_in_loop(const struct loop *loop, spvd_id variable, bool *by_call)
{
    const struct spvd_module *module = loop->module;
    *by_call =
        spvd_storage_class(module, spvd_type_of(module, variable)) != SpvStorageClassFunction &&
        spvd_writes_to(loop->writes, 0, loop->header, loop->merge).count;
    return spvd_writes_to(loop->writes, variable, loop->header, loop->merge);
}

static bool is_header_phi(const struct loop *loop, const uint32_t *def)
{
    const struct spvd_block *block = loop->cfg->nodes[loop->header].block;
    const uint32_t *words = loop->module->words;
    return spvd_inst_op(def) == SpvOpPhi && def > words + block->start && def < words + block->body;
}

/* The word of a header's phi that has its value from before the loop. */
static uint32_t entry_word(const struct loop *loop, const uint32_t *phi)
{
    return spvd_rpo_of(loop->cfg, phi[4]) < loop->header ? 3 : 5;
}

/* What a counter is after a round, or 0 if it is none. counter is a phi or a load. */
static spvd_id next_value(const struct loop *loop, const uint32_t *counter)
{
    if (is_header_phi(loop, counter))
        return spvd_inst_words(counter) == 7 ? counter[8 - entry_word(loop, counter)] : 0;
    if (spvd_inst_op(counter) != SpvOpLoad)
        return 0;
    uint32_t storage = spvd_storage_class(loop->module, spvd_type_of(loop->module, counter[3]));
    bool by_call;
    struct spvd_writes writes = writes_in_loop(loop, counter[3], &by_call);
    if ((storage != SpvStorageClassFunction && storage != SpvStorageClassPrivate) || by_call ||
        writes.count != 1 || spvd_inst_op(writes.items->inst) != SpvOpStore)
        return 0;
    return spvd_is_in_every_round(loop->cfg, loop->header, writes.items->rpo)
               ? writes.items->inst[2]
               : 0;
}

static bool is_same_counter(struct loop *loop, spvd_id id, const uint32_t *counter)
{
    const uint32_t *def = source_of(loop, id);
    return def == counter || (spvd_inst_op(def) == SpvOpLoad &&
                              spvd_inst_op(counter) == SpvOpLoad && def[3] == counter[3]);
}

static bool starts_above_zero(struct loop *loop, const uint32_t *counter)
{
    int64_t value;
    if (spvd_inst_op(counter) == SpvOpPhi)
        return is_constant(loop, counter[entry_word(loop, counter)], &value) && value > 0;
    struct spvd_writes before =
        spvd_writes_to(loop->writes, counter[3], loop->header - 1, loop->header);
    const uint32_t *last = before.count ? before.items[before.count - 1].inst : spvd_no_inst;
    return spvd_inst_op(last) == SpvOpStore && is_constant(loop, last[2], &value) && value > 0;
}

static enum motion motion_of(struct loop *loop, spvd_id tested, int64_t *step)
{
    const uint32_t *counter = source_of(loop, tested);
    /* The test may come after the step, or look some way ahead. */
    if (spvd_inst_op(counter) == SpvOpIAdd && step_of(loop, counter[4]))
        counter = source_of(loop, counter[3]);
    else if (spvd_inst_op(counter) == SpvOpIAdd && step_of(loop, counter[3]))
        counter = source_of(loop, counter[4]);
    const uint32_t *next = source_of(loop, next_value(loop, counter));
    uint32_t op = spvd_inst_op(next);
    if (spvd_inst_words(next) != 5)
        return MOTION_UNKNOWN;
    uint32_t own = op == SpvOpIAdd && is_same_counter(loop, next[4], counter) ? 4 : 3;
    *step = is_same_counter(loop, next[own], counter) ? step_of(loop, next[7 - own]) : 0;
    if (*step == 0 || *step > INT32_MAX || *step < -INT32_MAX)
        return MOTION_UNKNOWN;
    if (op == SpvOpIAdd || op == SpvOpISub)
        return (*step > 0) == (op == SpvOpIAdd) ? MOTION_UP : MOTION_DOWN;
    if (*step < (op == SpvOpIMul || op == SpvOpUDiv || op == SpvOpSDiv ? 2 : 1))
        return MOTION_UNKNOWN;
    if (op == SpvOpShiftLeftLogical || op == SpvOpIMul)
        return starts_above_zero(loop, counter) ? MOTION_DOUBLES : MOTION_UNKNOWN;
    return op == SpvOpShiftRightLogical || op == SpvOpShiftRightArithmetic || op == SpvOpUDiv ||
                   op == SpvOpSDiv
               ? MOTION_HALVES
               : MOTION_UNKNOWN;
}

/* source_of, also through a variable that each round stores once, before that load. */
static const uint32_t *source_in_round(struct loop *loop, spvd_id id)
{
    const uint32_t *def = source_of(loop, id);
    spvd_id stored = spvd_inst_op(def) == SpvOpLoad ? next_value(loop, def) : 0;
    bool by_call;
    return stored && writes_in_loop(loop, def[3], &by_call).items->inst < def
               ? source_of(loop, stored)
               : def;
}

static bool equals(struct loop *loop, spvd_id id, int64_t wanted)
{
    int64_t value;
    return is_constant(loop, id, &value) && value == wanted;
}

/* 1 << findLSB(mask), or the same with findMSB. */
static bool is_bit_of(struct loop *loop, spvd_id id, const uint32_t *mask)
{
    const uint32_t *shift = source_in_round(loop, id);
    if (spvd_inst_op(shift) != SpvOpShiftLeftLogical || !equals(loop, shift[3], 1))
        return false;
    const uint32_t *find = source_in_round(loop, shift[4]);
    return spvd_is_glsl(loop->module, find) &&
           (find[4] == GLSLstd450FindILsb || find[4] == GLSLstd450FindUMsb) &&
           is_same_counter(loop, spvd_inst_word(find, 5), mask);
}

/* Whether each round clears a bit that is set, as a walk over the lights of a cluster does. */
static bool loses_bits(struct loop *loop, spvd_id tested)
{
    const uint32_t *mask = source_of(loop, tested), *next = source_of(loop, next_value(loop, mask));
    uint32_t op = spvd_inst_op(next);
    if (op != SpvOpBitwiseAnd && op != SpvOpBitwiseXor && op != SpvOpISub)
        return false;
    uint32_t own = op != SpvOpISub && is_same_counter(loop, next[4], mask) ? 4 : 3;
    if (!is_same_counter(loop, next[own], mask))
        return false;
    if (op != SpvOpBitwiseAnd)
        return is_bit_of(loop, next[7 - own], mask);
    const uint32_t *kept = source_of(loop, next[7 - own]);
    op = spvd_inst_op(kept);
    if (op == SpvOpNot)
        return is_bit_of(loop, kept[3], mask);
    return (op == SpvOpISub || op == SpvOpIAdd) && is_same_counter(loop, kept[3], mask) &&
           equals(loop, kept[4], op == SpvOpISub ? 1 : -1);
}

static bool is_firm(struct loop *loop, spvd_id limit, bool is_signed);

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_WORK */
static bool holds_firm_value(struct loop *loop, spvd_id pointer, bool is_signed)
{
    const struct spvd_module *module = loop->module;
    spvd_id variable = spvd_base_of(module, pointer, NULL);
    if (spvd_kind_of(module, variable) != SPVD_KIND_LOCAL ||
        spvd_storage_class(module, spvd_type_of(module, variable)) == SpvStorageClassInput)
        return true;
    bool by_call;
    if (writes_in_loop(loop, variable, &by_call).count || by_call)
        return false;
    /* The last write before the loop says best what it holds. */
    struct spvd_writes before = spvd_writes_to(loop->writes, variable, 0, loop->header);
    const uint32_t *last = before.count ? before.items[before.count - 1].inst : spvd_no_inst;
    return is_signed || spvd_inst_op(last) != SpvOpStore || last[1] != pointer ||
           is_firm(loop, last[2], is_signed);
}

/* Whether a limit neither moves with the loop, nor may have wrapped from below zero. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_WORK */
static bool is_firm(struct loop *loop, spvd_id limit, bool is_signed)
{
    const uint32_t *def = source_of(loop, limit);
    uint32_t op = spvd_inst_op(def);
    const struct spvd_op_info *info = spvd_op_info(op);
    int64_t value;
    if (spvd_constant_value(loop->module, spvd_inst_result(def), &value))
        return is_signed ? value < INT32_MAX : value >= 0;
    if (op == SpvOpLoad)
        return holds_firm_value(loop, def[3], is_signed);
    if (spvd_is_glsl(loop->module, def) && spvd_inst_words(def) == 7 &&
        def[4] == (is_signed ? GLSLstd450SMin : GLSLstd450UMin))
        return is_firm(loop, def[5], is_signed) || is_firm(loop, def[6], is_signed);
    if (op == SpvOpNop || is_header_phi(loop, def) ||
        (!is_signed && (op == SpvOpISub || op == SpvOpSNegate || op == SpvOpNot)))
        return false;
    /* A quotient has no top bits: the usual way to round up is (n + size - 1) / size. */
    is_signed |= op == SpvOpUDiv || op == SpvOpShiftRightLogical;
    for (uint32_t word = 3; info->flags & SPVD_OP_PURE && word < spvd_inst_words(def); word++)
        if (spvd_op_word_is_id(info, word) && !is_firm(loop, def[word], is_signed))
            return false;
    return true;
}

/* Whether that comparison of a counter with its limit must come to fail. */
static bool runs_out(struct loop *loop, spvd_id counter, uint32_t comparison, spvd_id limit)
{
    const struct spvd_ordering ordering = spvd_ordering_of(comparison);
    const bool is_signed = ordering.is_signed, is_inclusive = ordering.is_inclusive;
    int64_t step = 0, value = 0;
    enum motion motion = motion_of(loop, counter, &step);
    if (motion == MOTION_UNKNOWN ||
        ordering.is_less != (motion == MOTION_UP || motion == MOTION_DOUBLES))
        return false;
    bool is_known = is_constant(loop, limit, &value);
    if (motion == MOTION_HALVES)
        return is_known && value >= is_inclusive;
    /* An unsigned counter that passes zero, or the last number, starts again. */
    if (!is_signed && motion == MOTION_DOWN)
        return is_known ? value + !is_inclusive >= MAX(step, -step)
                        : !is_inclusive && MAX(step, -step) == 1;
    return (is_signed || is_known || !is_inclusive) && is_firm(loop, limit, is_signed);
}

static bool comparison_ends(struct loop *loop, const uint32_t *test, bool goes_on)
{
    uint32_t op = spvd_inst_op(test);
    int64_t step;
    bool until_equal = op == (goes_on ? SpvOpINotEqual : SpvOpIEqual);
    if ((until_equal || (goes_on && op == SpvOpUGreaterThan)) && equals(loop, test[4], 0) &&
        loses_bits(loop, test[3]))
        return true;
    if (until_equal)
        return equals(loop, test[4], 0) &&
               spvd_def(loop->module, spvd_type_of(loop->module, test[3]))[3] == 0 &&
               motion_of(loop, test[3], &step) == MOTION_HALVES;
    if (!spvd_is_ordering(op))
        return false;
    const uint32_t comparison = goes_on ? op : spvd_negated_comparison(op);
    return runs_out(loop, test[3], comparison, test[4]) ||
           runs_out(loop, test[4], spvd_mirrored_comparison(comparison), test[3]);
}

/* Whether a condition cannot keep the value goes_on for ever. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_WORK */
static bool condition_ends(struct loop *loop, spvd_id condition, bool goes_on)
{
    const uint32_t *def = source_of(loop, condition);
    uint32_t op = spvd_inst_op(def);
    if (op == (goes_on ? SpvOpConstantFalse : SpvOpConstantTrue))
        return true;
    if (op == SpvOpLogicalNot)
        return condition_ends(loop, def[3], !goes_on);
    if (op == (goes_on ? SpvOpLogicalAnd : SpvOpLogicalOr))
        return condition_ends(loop, def[3], goes_on) || condition_ends(loop, def[4], goes_on);
    if (op != SpvOpPhi || spvd_inst_words(def) != 7 || is_header_phi(loop, def))
        return comparison_ends(loop, def, goes_on);

    /* Of a && b, where b is worked out only if a holds: a comes from the block that tests it. */
    uint32_t first = spvd_rpo_of(loop->cfg, def[4]);
    if (first >= loop->cfg->count || !loop->cfg->nodes[first].merge)
        return false;
    const struct spvd_node *node = &loop->cfg->nodes[first];
    const uint32_t *branch = loop->module->words + node->block->terminator;
    return goes_on && spvd_inst_op(branch) == SpvOpBranchConditional && branch[1] == def[3] &&
           branch[3] == loop->cfg->nodes[node->merge].block->label &&
           (condition_ends(loop, def[3], true) || condition_ends(loop, def[5], true));
}

static struct loop loop_at(struct spvd_analysis *analysis, const struct spvd_cfg *cfg,
                           uint32_t header)
{
    return (struct loop){
        cfg->module, cfg, spvd_writes_of(analysis, cfg), header, cfg->nodes[header].merge, 0
    };
}

bool spvd_counts_down(struct spvd_analysis *analysis, const struct spvd_cfg *cfg, uint32_t header,
                      spvd_id value)
{
    struct loop loop = loop_at(analysis, cfg, header);
    const uint32_t *def = source_of(&loop, value);
    int64_t step;
    if (spvd_inst_op(def) == SpvOpISub && step_of(&loop, def[4]))
        value = def[3];
    return motion_of(&loop, value, &step) == MOTION_DOWN;
}

bool spvd_loop_is_bounded(struct spvd_analysis *analysis, const struct spvd_cfg *cfg,
                          uint32_t header)
{
    struct loop loop = loop_at(analysis, cfg, header);
    uint32_t latch = spvd_continue_of(cfg, header);
    /* Nothing goes to the continue target: the header's own mention of it counts as one. */
    if (latch != header && cfg->nodes[latch].predecessors == 1)
        return true;
    for (struct spvd_exit exit = spvd_find_exit(cfg, header, header);
         exit.rpo && loop.work < MAX_WORK; exit = spvd_find_exit(cfg, header, exit.rpo + 1))
        if (condition_ends(&loop, spvd_terminator_at(cfg, exit.rpo)[1], !exit.when))
            return true;
    return false;
}
