#include "passes/guard/fast_loops.h"

#include "passes/analysis/bounded.h"
#include "passes/guard/descriptors.h"
#include "passes/guard/forecast.h"
#include "passes/runtime/push.h"
#include "passes/runtime/ranges.h"

#define MAX_LOOP_ACCESSES 16u
/* A driver unrolls a loop of few, known rounds; the test would cost as much as it saves. */
#define FEW_ROUNDS 16
#define FEW_DESCRIPTORS 32
/* Beyond this, guards are too small a share of the work to be worth compiling it twice. */
#define MAX_INSTRUCTIONS_AN_ACCESS 48u

struct loop_access {
    struct spvd_access access;
    struct spvd_descriptor *descriptor; /* NULL for an address, and where the loop chooses it */
};

struct spvd_fast_loops {
    struct spvd_counted_loop *loop;
    struct loop_access accesses[MAX_LOOP_ACCESSES];
    uint32_t access_count;
    spvd_id copies[SPVD_MAX_LOOP_INSTRUCTIONS];  /* by instruction: its result in the copy */
    spvd_id resumed[SPVD_MAX_LOOP_INSTRUCTIONS]; /* of a header's phi: where it starts */
    const struct spvd_block *resuming;
};

/* The guarded loop loses its known count of rounds, without which a driver cannot keep an array
 * that it indexes in registers. */
static bool is_better_unrolled(const struct spvd_counted_loop *loop)
{
    const struct spvd_module *module = loop->module;
    const uint32_t *merge = module->words + loop->cfg->nodes[loop->header].block->tail;
    int64_t limit, step = 1;
    /* A promise of its least rounds would no longer hold for the guarded loop. */
    const uint32_t hints = SpvLoopControlUnrollMask | SpvLoopControlMinIterationsMask |
                           SpvLoopControlIterationMultipleMask;
    if (merge[3] & hints || loop->indexes_local_arrays)
        return true;
    spvd_constant_value(module, spvd_loop_def(loop, loop->counter)->step, &step);
    return spvd_constant_value(module, loop->limit, &limit) && limit <= FEW_ROUNDS * step;
}

static bool is_chosen_in(const struct spvd_counted_loop *loop, const struct spvd_origin *origin)
{
    return origin->kind != SPVD_ORIGIN_ADDRESS && spvd_loop_def(loop, origin->descriptor / 2) &&
           (origin->kind != SPVD_ORIGIN_RESOURCE || !spvd_is_constant(loop->module, origin->index));
}

/* Whether a loop chooses one buffer of an array, or among fewer than it is likely to have rounds.
 */
static bool chooses_among_few(const struct spvd_guard *g, const struct spvd_access *access,
                              uint32_t rpo)
{
    const struct spvd_counted_loop *loop = g->fast_loops->loop;
    spvd_id index = access->origin->index;
    /* The test may need a loop, and lavapipe 22 has got such a copy wrong even without one. */
    if (spvd_driver_may_end_loops(g->rt) || spvd_checks_with(g, SPVD_NEEDS_MARKS) ||
        access->origin->kind != SPVD_ORIGIN_RESOURCE || access->footprint != SPVD_FOOTPRINT_BYTES ||
        !spvd_is_foreseeable(loop, index, rpo))
        return false;
    return spvd_change_of(loop, index) == SPVD_UNCHANGING ||
           spvd_range_at(g->analysis, g->cfg, index, rpo).most < FEW_DESCRIPTORS;
}

static bool can_be_foreseen(const struct spvd_guard *g, const struct spvd_access *access,
                            uint32_t rpo)
{
    const struct spvd_counted_loop *loop = g->fast_loops->loop;
    const struct spvd_origin *origin = access->origin;
    if (origin->kind == SPVD_ORIGIN_UNKNOWN || origin->is_array || access->problem ||
        access->extent.length || access->extent.size > INT32_MAX || origin->offset < 0 ||
        origin->offset > INT32_MAX)
        return false;
    if (origin->kind == SPVD_ORIGIN_ADDRESS) {
        if (spvd_change_of(loop, origin->root) != SPVD_UNCHANGING ||
            !spvd_has_address_bits(g->module, spvd_type_of(g->module, origin->root)))
            return false;
    } else if (spvd_origin_is_opaque(origin) || spvd_loop_def(loop, origin->root) ||
               (is_chosen_in(loop, origin) && !chooses_among_few(g, access, rpo))) {
        return false;
    }
    for (const struct spvd_step *step = origin->steps; step; step = step->outer)
        if (step->index &&
            (step->may_be_negative || !spvd_is_foreseeable(loop, step->index, rpo) ||
             (origin->kind == SPVD_ORIGIN_ADDRESS && step->stride % MAX(access->alignment, 1))))
            return false;
    return access->footprint != SPVD_FOOTPRINT_TEXEL ||
           spvd_is_foreseeable(loop, access->operand, rpo);
}

static bool list_accesses(struct spvd_guard *g)
{
    struct spvd_fast_loops *fast = g->fast_loops;
    const struct spvd_counted_loop *loop = fast->loop;
    fast->access_count = 0;
    for (const struct spvd_loop_inst *each = loop->insts; each < loop->insts + loop->count;
         each++) {
        const uint32_t *inst = each->inst;
        uint32_t op = spvd_inst_op(inst);
        enum spvd_op_class op_class = spvd_op_info(op)->op_class;
        if (op_class != SPVD_CLASS_CHAIN && op_class != SPVD_CLASS_FORWARD &&
            op_class != SPVD_CLASS_ACCESS)
            continue;
        /* Only a chain that leaves the stand-in's own types works on it unchanged. */
        if (op != SpvOpStore &&
            spvd_push_stand_in(g->rt, spvd_inst_word(inst, op_class == SPVD_CLASS_CHAIN ? 2 : 3)))
            return false;
        struct spvd_access accesses[SPVD_MAX_ACCESSES];
        uint32_t count =
            spvd_is_left_out(g->analysis, inst) ? 0 : spvd_accesses_of(g->analysis, inst, accesses);
        for (uint32_t i = 0; i < count; i++) {
            if (fast->access_count == MAX_LOOP_ACCESSES ||
                !can_be_foreseen(g, &accesses[i], each->rpo))
                return false;
            fast->accesses[fast->access_count++] = (struct loop_access){ accesses[i], NULL };
        }
    }
    return loop->count <= fast->access_count * MAX_INSTRUCTIONS_AN_ACCESS;
}

static struct spvd_forecast ask_checks(struct spvd_guard *g, struct spvd_intervals *intervals)
{
    const struct spvd_counted_loop *loop = g->fast_loops->loop;
    struct spvd_forecast forecast = { .loop = loop, .intervals = intervals };
    for (uint32_t k = 0; k < g->checker_count; k++) {
        for (uint32_t i = 0; g->checkers[k].hooks->foresee && i < loop->count; i++) {
            forecast.rpo = loop->insts[i].rpo;
            if (!spvd_is_left_out(g->analysis, loop->insts[i].inst))
                g->checkers[k].hooks->foresee(g, &forecast, loop->insts[i].inst);
        }
    }
    return forecast;
}

static bool find_descriptors(struct spvd_guard *g)
{
    struct spvd_fast_loops *fast = g->fast_loops;
    bool any_is_checked = false;
    for (struct loop_access *each = fast->accesses; each < fast->accesses + fast->access_count;
         each++) {
        if (each->access.origin->kind == SPVD_ORIGIN_ADDRESS) {
            any_is_checked |= spvd_checks_with(g, SPVD_NEEDS_RANGES) != 0;
        } else if (spvd_checks_with(g, SPVD_NEEDS_DESCRIPTORS)) {
            if (!is_chosen_in(fast->loop, each->access.origin) &&
                !(each->descriptor = spvd_descriptor_of(g, each->access.origin)))
                return false;
            any_is_checked |=
                spvd_checks_with(g, SPVD_NEEDS_LIVENESS) || spvd_checks_with(g, SPVD_NEEDS_SIZES);
        }
    }
    return any_is_checked;
}

/* The most that the run-time indices add to first, which may be 0, plus constant. */
static spvd_id furthest(struct spvd_intervals *intervals, const struct spvd_origin *origin,
                        spvd_id first, uint32_t constant)
{
    struct spvd_builder *b = intervals->g->b;
    uint32_t room = SPVD_MOST_BYTES + 1 - constant;
    spvd_id sum = first ? spvd_scale_bytes(b, first, 1, room) : 0;
    for (const struct spvd_step *step = origin->steps; step; step = step->outer)
        if (step->index) {
            spvd_id most = spvd_bound_of(intervals, step->index, SPVD_MOST);
            sum = spvd_add_bytes(b, sum, spvd_scale_bytes(b, most, step->stride, room), room);
        }
    return sum ? spvd_math_k(b, SpvOpIAdd, sum, constant) : spvd_u32(b, constant);
}

static spvd_id least_state(struct spvd_intervals *intervals, const struct spvd_origin *origin)
{
    spvd_id first = spvd_bound_of(intervals, origin->index, SPVD_LEAST);
    spvd_id last = spvd_bound_of(intervals, origin->index, SPVD_MOST);
    if (spvd_change_of(intervals->loop, origin->index) == SPVD_UNCHANGING)
        return spvd_least_state(intervals->g, origin->resource, first, 0);
    /* The index is known to stay below that, even where the interval does not show it. */
    last = spvd_min(intervals->g->b, last, spvd_u32(intervals->g->b, FEW_DESCRIPTORS - 1));
    return spvd_least_state(intervals->g, origin->resource, first, last);
}

static spvd_id descriptor_is_safe(struct spvd_intervals *intervals, const struct loop_access *each)
{
    struct spvd_guard *g = intervals->g;
    struct spvd_builder *b = g->b;
    const struct spvd_access *access = &each->access;
    const struct spvd_operand *fields = each->descriptor ? each->descriptor->fields : NULL;
    spvd_id end = spvd_u32(b, SPVD_STATE_DESTROYED);
    if (access->footprint == SPVD_FOOTPRINT_TEXEL) {
        spvd_id texel = spvd_bound_of(intervals, access->operand, SPVD_MOST);
        end = spvd_math_k(b, SpvOpIAdd, spvd_scale_bytes(b, texel, 1, SPVD_MOST_BYTES - 1), 2);
    } else if (access->footprint == SPVD_FOOTPRINT_BYTES) {
        struct spvd_operand offset = fields ? fields[SPVD_FIELD_OFFSET] : spvd_literal(0);
        uint64_t constant =
            MIN((uint64_t)access->origin->offset + access->extent.size + 1, SPVD_MOST_BYTES);
        end = furthest(intervals, access->origin,
                       offset.kind == SPVD_OPERAND_CONSTANT ? 0 : spvd_use(g->rt, offset),
                       (uint32_t)constant);
    }
    /* The copy tracks only fixed descriptors, so another must have its mark already. */
    if (fields && spvd_checks_with(g, SPVD_NEEDS_MARKS) && !each->descriptor->is_fixed)
        spvd_add_overflow(intervals, spvd_use(g->rt, fields[SPVD_FIELD_MARK]));
    spvd_id state =
        fields ? spvd_use(g->rt, fields[SPVD_FIELD_STATE]) : least_state(intervals, access->origin);
    if (access->footprint != SPVD_FOOTPRINT_DESCRIPTOR)
        state = spvd_empty_if_null(g, state);
    return spvd_test(b, SpvOpULessThan, end, state);
}

static spvd_id address_is_safe(struct spvd_intervals *intervals, const struct spvd_access *access)
{
    struct spvd_guard *g = intervals->g;
    struct spvd_builder *b = g->b;
    const struct spvd_origin *origin = access->origin;
    spvd_id base = spvd_address_bits(b, spvd_early_value(intervals, origin->root),
                                     spvd_type_of(g->module, origin->root));
    struct spvd_address start = spvd_address_split(b, base);
    uint32_t check = spvd_checks_with(g, SPVD_NEEDS_RANGES);
    spvd_id end = furthest(intervals, origin, 0,
                           (uint32_t)MIN(origin->offset + access->extent.size, INT32_MAX + 1u));
    /* An index from 2^31 up counts backwards. */
    spvd_add_overflow(intervals, spvd_math_k(b, SpvOpShiftRightLogical, end, 31));
    spvd_id first = spvd_math_k(b, SpvOpIAdd, start.low, (uint32_t)origin->offset);
    spvd_add_overflow(intervals,
                      spvd_math_k(b, SpvOpBitwiseAnd, first, MAX(access->alignment, 1) - 1));
    spvd_id room = spvd_room_after(g->rt, check, origin->root, start, g->runs_once);
    return spvd_test(b, SpvOpLogicalOr, spvd_test(b, SpvOpULessThanEqual, end, room),
                     spvd_is_off(g->rt, check));
}

/* The copy reports nothing, so it may run only with a step and a limit that let it end. */
static void demand_end(struct spvd_intervals *intervals)
{
    struct spvd_builder *b = intervals->g->b;
    const struct spvd_counted_loop *loop = intervals->loop;
    spvd_id step = spvd_early_value(intervals, spvd_loop_def(loop, loop->counter)->step);
    spvd_id limit = spvd_early_value(intervals, loop->limit);
    spvd_id both = spvd_math(b, SpvOpBitwiseOr, spvd_math_k(b, SpvOpISub, step, 1), limit);
    spvd_add_overflow(intervals, spvd_math_k(b, SpvOpShiftRightLogical, both, 30));
}

static spvd_id all_are_safe(struct spvd_guard *g)
{
    struct spvd_fast_loops *fast = g->fast_loops;
    struct spvd_intervals intervals = { .g = g, .loop = fast->loop };
    spvd_id safe = ask_checks(g, &intervals).holds;
    for (const struct loop_access *each = fast->accesses;
         each < fast->accesses + fast->access_count; each++) {
        bool is_address = each->access.origin->kind == SPVD_ORIGIN_ADDRESS;
        if (!is_address && spvd_checks_with(g, SPVD_NEEDS_DESCRIPTORS))
            safe = spvd_and(g->b, safe, descriptor_is_safe(&intervals, each));
        else if (is_address && spvd_checks_with(g, SPVD_NEEDS_RANGES))
            safe = spvd_and(g->b, safe, address_is_safe(&intervals, &each->access));
    }
    if (!spvd_loop_is_bounded(g->analysis, g->cfg, fast->loop->header))
        demand_end(&intervals);
    return spvd_and(g->b, safe,
                    intervals.overflow ? spvd_test_k(g->b, SpvOpIEqual, intervals.overflow, 0) : 0);
}

static spvd_id id_in_copy(struct spvd_guard *g, spvd_id id, spvd_id before, spvd_id after)
{
    const struct spvd_counted_loop *loop = g->fast_loops->loop;
    const struct spvd_loop_inst *def = spvd_loop_def(loop, id);
    if (def)
        return g->fast_loops->copies[def - loop->insts];
    if (id == loop->preheader)
        return before;
    if (id == g->cfg->nodes[loop->merge].block->label)
        return after;
    spvd_id stand_in = spvd_push_stand_in(g->rt, id);
    return stand_in ? stand_in : id;
}

static void emit_copy_of_loop(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    struct spvd_fast_loops *fast = g->fast_loops;
    const struct spvd_counted_loop *loop = fast->loop;
    for (uint32_t i = 0; i < loop->count; i++) {
        spvd_id result = spvd_inst_result(loop->insts[i].inst);
        fast->copies[i] = result ? spvd_new_id(b) : 0;
        spvd_decorate_as(b, fast->copies[i], result, true);
    }
    spvd_id before = b->label, after = spvd_new_id(b);
    spvd_emit(b, SpvOpBranch, fast->copies[0]);

    const struct loop_access *next = fast->accesses, *end = next + fast->access_count;
    for (uint32_t i = 0; i < loop->count; i++) {
        const uint32_t *inst = loop->insts[i].inst;
        const struct spvd_op_info *info = spvd_op_info(spvd_inst_op(inst));
        for (; next < end && next->access.inst == inst; next++)
            if (next->descriptor && next->descriptor->is_fixed)
                spvd_use_unchecked(g, next->descriptor);
        spvd_visit_copy(g, (struct spvd_copied){ loop, fast->copies, i, false });
        uint32_t *copy = spvd_emit_copy(b, inst);
        for (uint32_t word = info->result_at == 2 ? 2 : 1; word < spvd_inst_words(inst); word++)
            if (spvd_op_word_is_id(info, word))
                copy[word] = id_in_copy(g, inst[word], before, after);
        spvd_visit_copy(g, (struct spvd_copied){ loop, fast->copies, i, true });
    }
    spvd_label(b, after);
}

static uint32_t start_word(const struct spvd_counted_loop *loop, const uint32_t *phi)
{
    return spvd_inst_word(phi, 4) == loop->preheader ? 3 : 5;
}

bool spvd_add_fast_loop(struct spvd_guard *g)
{
    struct spvd_builder *b = g->b;
    const struct spvd_node *next = &g->cfg->nodes[g->rpo + 1];
    if (g->rpo + 1 == g->cfg->count || !next->is_loop || !next->accesses ||
        next->accesses > MAX_LOOP_ACCESSES || spvd_checks_with(g, SPVD_NEEDS_EVERY_ROUND))
        return false;
    if (!g->fast_loops) {
        g->fast_loops = spvd_alloc_raw(g->context, 1, sizeof(*g->fast_loops));
        g->fast_loops->loop = spvd_counted_loop_create(g->module);
        g->fast_loops->resuming = NULL;
    }
    struct spvd_fast_loops *fast = g->fast_loops;
    const struct spvd_counted_loop *loop = fast->loop;
    if (!spvd_counted_loop_find(fast->loop, g->cfg, g->rpo) || is_better_unrolled(loop) ||
        !list_accesses(g) || ask_checks(g, NULL).is_refused)
        return false;
    spvd_cursor_to(b, b->block->tail);
    if (!find_descriptors(g))
        return false;

    struct spvd_if safe = spvd_if_begin(b, all_are_safe(g), SpvSelectionControlDontFlattenMask);
    emit_copy_of_loop(g);
    spvd_if_end(b, &safe);
    for (uint32_t i = 1; spvd_inst_op(loop->insts[i].inst) == SpvOpPhi; i++) {
        const uint32_t *phi = loop->insts[i].inst;
        fast->resumed[i] = spvd_if_phi(b, &safe, 0, phi[1], fast->copies[i],
                                       spvd_inst_word(phi, start_word(loop, phi)));
    }
    fast->resuming = next->block;
    g->seldom_runs_until = loop->merge;
    return true;
}

void spvd_resume_fast_loop(struct spvd_guard *g, uint32_t first_word)
{
    struct spvd_fast_loops *fast = g->fast_loops;
    if (!fast || fast->resuming != g->b->block)
        return;
    const struct spvd_counted_loop *loop = fast->loop;
    uint32_t *end = g->b->code.items + g->b->code.count;
    for (uint32_t *inst = g->b->code.items + first_word; inst < end;
         inst += spvd_inst_words(inst)) {
        const struct spvd_loop_inst *def = spvd_loop_def(loop, spvd_inst_result(inst));
        if (spvd_inst_op(inst) == SpvOpPhi && def && start_word(loop, inst) < spvd_inst_words(inst))
            inst[start_word(loop, inst)] = fast->resumed[def - loop->insts];
        /* It seldom runs, so it need not be fast, and should be small. */
        if (spvd_inst_op(inst) == SpvOpLoopMerge) {
            inst[3] = spvd_inst_words(inst) == 4 ? SpvLoopControlDontUnrollMask : inst[3];
            break;
        }
    }
}
