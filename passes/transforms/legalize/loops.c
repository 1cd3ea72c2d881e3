#include "passes/transforms/legalize/loops.h"

#include "passes/analysis/terms.h"

#define MAX_NEST 32u

enum verdict {
    UNSEEN,
    UNCOUNTED,
    COUNTED,
    COUNTED_LATER, /* once a loop around it has been unrolled */
};

struct candidate {
    enum verdict verdict;
    bool is_wanted;
    uint32_t condition; /* the test's term */
    struct spvd_unrolled_loop loop;
};

struct planner {
    const struct spvd_module *module;
    const struct spvd_branches *branches;
    struct spvd_terms *terms;
    struct spvd_unroll_budget *budget;
    struct candidate *candidates; /* by the header's rpo */
};

static bool only_leaves(const struct planner *p, const struct spvd_unrolled_loop *loop,
                        uint32_t rpo)
{
    return rpo == loop->merge ||
           (rpo > loop->header && rpo < loop->merge && rpo != loop->continuing &&
            p->branches->nodes[rpo].entries == 1 && !p->branches->cfg->nodes[rpo].merge &&
            spvd_inst_op(spvd_terminator_at(p->branches->cfg, rpo)) == SpvOpBranch &&
            spvd_branches_to(p->branches->cfg, rpo, loop->merge));
}

static enum verdict count_rounds(struct planner *p, struct candidate *candidate, bool stays_if)
{
    struct spvd_slice slice;
    if (!spvd_slice_find(p->terms, candidate->condition, &slice))
        return UNCOUNTED;
    for (uint32_t i = 0; i < slice.count; i++) {
        const struct spvd_term *term = &p->terms->all.items[slice.items[i]];
        if (term->kind == SPVD_TERM_COUNTER && term->loop != candidate->loop.header)
            return COUNTED_LATER;
    }
    for (uint32_t rounds = 0; rounds <= p->budget->copies; rounds++) {
        if (!spvd_slice_run(p->terms, &slice, rounds == 0))
            break;
        if (p->terms->all.items[candidate->condition].value != stays_if) {
            candidate->loop.rounds = rounds;
            return COUNTED;
        }
    }
    return UNCOUNTED;
}

static enum verdict try_test(struct planner *p, struct candidate *candidate, uint32_t rpo)
{
    struct spvd_unrolled_loop *loop = &candidate->loop;
    const uint32_t *branch = spvd_terminator_at(p->branches->cfg, rpo);
    if (spvd_inst_op(branch) != SpvOpBranchConditional ||
        (rpo != loop->header && p->branches->cfg->nodes[rpo].is_loop) ||
        !spvd_always_precedes(p->branches, rpo, p->branches->nodes[loop->header].latch))
        return UNCOUNTED;
    uint32_t yes = spvd_rpo_of(p->branches->cfg, branch[2]),
             no = spvd_rpo_of(p->branches->cfg, branch[3]);
    bool stays_if = only_leaves(p, loop, no);
    if (stays_if == only_leaves(p, loop, yes))
        return UNCOUNTED;
    loop->test = rpo;
    loop->stay = stays_if ? yes : no;
    loop->leave = stays_if ? no : yes;
    loop->rounds = 0;
    candidate->condition = spvd_term_at(p->terms, branch[1], rpo);
    return count_rounds(p, candidate, stays_if);
}

/* The next block that is in no construct within the loop, or 0. */
static uint32_t next_on_spine(const struct planner *p, const struct spvd_unrolled_loop *loop,
                              uint32_t rpo)
{
    if (rpo != loop->header && p->branches->cfg->nodes[rpo].merge)
        return p->branches->cfg->nodes[rpo].merge;
    const struct spvd_node *node = &p->branches->cfg->nodes[rpo];
    uint32_t next = UINT32_MAX;
    for (uint32_t i = 0; i < node->successor_count; i++)
        next = MIN(next, node->successors[i]);
    return next < loop->merge ? next : 0;
}

/* Looks along the loop's spine for a test that ends it within the budget. */
static enum verdict find_test(struct planner *p, struct candidate *candidate)
{
    struct spvd_unrolled_loop *loop = &candidate->loop;
    const struct spvd_branch_node *nodes = p->branches->nodes;
    enum verdict verdict = UNCOUNTED;
    uint32_t open_merge = 0; /* of the test, whose selection goes when it is folded */
    loop->has_continues = loop->continuing != loop->header;
    for (uint32_t rpo = loop->header, next;; rpo = next) {
        bool is_test = verdict == UNCOUNTED && (verdict = try_test(p, candidate, rpo)) != UNCOUNTED;
        next = is_test ? loop->stay : next_on_spine(p, loop, rpo);
        if (is_test && rpo != loop->header)
            open_merge = p->branches->cfg->nodes[rpo].merge;
        bool is_only_way =
            next > rpo && nodes[next].entries == 1 && nodes[next].entry == rpo &&
            (is_test || spvd_inst_op(spvd_terminator_at(p->branches->cfg, rpo)) == SpvOpBranch);
        if (is_only_way && next == open_merge)
            open_merge = 0;
        if (is_only_way && next == loop->continuing)
            loop->has_continues = false;
        if (next <= rpo || next >= loop->merge)
            break;
    }
    bool needs_merge = open_merge && open_merge != loop->leave && nodes[open_merge].entries;
    return needs_merge ? UNCOUNTED : verdict;
}

/* Whether the copies can be joined in structured control flow. */
static bool find_other_exits(const struct planner *p, struct spvd_unrolled_loop *loop)
{
    for (uint32_t rpo = loop->header; rpo < loop->merge; rpo++) {
        const struct spvd_node *node = &p->branches->cfg->nodes[rpo];
        for (uint32_t i = 0; i < node->successor_count; i++) {
            uint32_t to = node->successors[i];
            loop->has_breaks |= to == loop->merge && rpo != loop->test && rpo != loop->leave;
            if (to < loop->header || to > loop->merge ||
                (rpo < loop->test && to > loop->test && to != loop->merge))
                return false;
            /* A continue becomes a break from a switch, which cannot cross another. */
            if (to == loop->continuing && loop->has_continues && rpo != loop->header)
                for (uint32_t above = rpo; above > loop->header;
                     above = p->branches->cfg->nodes[above].dominator)
                    if (spvd_inst_op(spvd_terminator_at(p->branches->cfg, above)) == SpvOpSwitch &&
                        p->branches->cfg->nodes[above].merge > rpo)
                        return false;
        }
        if (rpo != loop->header && p->branches->cfg->nodes[rpo].merge == loop->continuing &&
            loop->has_continues)
            return false;
    }
    return !(loop->has_breaks && p->branches->cfg->nodes[loop->merge].is_loop);
}

/* A header may branch two ways into the body, which a plain block may not. */
static bool header_forks(const struct planner *p, const struct spvd_unrolled_loop *loop)
{
    const struct spvd_node *node = &p->branches->cfg->nodes[loop->header];
    return node->successor_count > 1 && node->successors[0] != node->successors[1] &&
           loop->test != loop->header &&
           !spvd_branches_to(p->branches->cfg, loop->header, loop->merge) &&
           !spvd_branches_to(p->branches->cfg, loop->header, loop->continuing);
}

static struct candidate *examine(struct planner *p, uint32_t header)
{
    struct candidate *candidate = &p->candidates[header];
    if (candidate->verdict != UNSEEN)
        return candidate;
    const struct spvd_block *block = spvd_block_at(p->branches, header);
    const uint32_t *merge = p->module->words + block->tail;
    struct spvd_unrolled_loop *loop = &candidate->loop;
    loop->header = header;
    loop->continuing = spvd_continue_of(p->branches->cfg, header);
    loop->merge = p->branches->cfg->nodes[header].merge;

    candidate->verdict = UNCOUNTED;
    if (merge[3] & SpvLoopControlDontUnrollMask || p->branches->nodes[header].entries != 1 ||
        !spvd_loop_holds(p->branches, header, loop->continuing) ||
        spvd_map_get(&p->budget->refused, block->label))
        return candidate;
    enum verdict verdict = find_test(p, candidate);
    if (verdict != UNCOUNTED && !header_forks(p, loop) && find_other_exits(p, loop))
        candidate->verdict = verdict;
    return candidate;
}

struct nest {
    uint32_t headers[MAX_NEST];
    uint32_t count;
};

/* Adds the loops whose counters a term needs. */
static bool add_loops(struct planner *p, uint32_t term, struct nest *nest)
{
    struct spvd_slice slice;
    if (!spvd_slice_find(p->terms, term, &slice))
        return false;
    for (uint32_t i = 0; i < slice.count; i++) {
        uint32_t loop = p->terms->all.items[slice.items[i]].loop, known = 0;
        while (known < nest->count && nest->headers[known] != loop)
            known++;
        if (!loop || known < nest->count)
            continue;
        if (nest->count == MAX_NEST)
            return false;
        nest->headers[nest->count++] = loop;
    }
    return true;
}

/* Wants the outermost loop of the nest, if unrolling them all would fit the budget. */
static void weigh_nest(struct planner *p, struct nest *nest, uint32_t rpo)
{
    uint64_t copies = 1;
    uint32_t outermost = UINT32_MAX;
    for (uint32_t i = 0; i < nest->count; i++) {
        const struct candidate *candidate = examine(p, nest->headers[i]);
        if (candidate->verdict == UNCOUNTED || !add_loops(p, candidate->condition, nest))
            return;
        copies *= MAX(candidate->loop.rounds + (rpo <= candidate->loop.test), 1);
        if (copies > p->budget->copies)
            return;
        outermost = MIN(outermost, nest->headers[i]);
    }
    if (nest->count == 0 || p->candidates[outermost].verdict != COUNTED)
        return;
    uint32_t spent = spvd_map_get(&p->budget->spent, spvd_block_at(p->branches, outermost)->label);
    p->candidates[outermost].is_wanted |= copies * MAX(spent, 1) <= p->budget->copies;
}

static void weigh_chain(struct planner *p, struct spvd_reference *chain, uint32_t rpo)
{
    const struct spvd_reference *variable = chain->root;
    const uint32_t *lengths =
        variable->array.lengths + variable->dimensions - chain->base->dimensions;
    uint32_t word, count = spvd_descriptor_indices(chain, &word);
    uint32_t *values = SPVD_NEW(p->module->context, uint32_t, count);
    struct nest nest = { 0 };
    for (uint32_t i = 0; i < count; i++) {
        uint32_t number = spvd_term_at(p->terms, chain->inst[word + i], rpo);
        if (!add_loops(p, number, &nest))
            return;
        const struct spvd_term *term = &p->terms->all.items[number];
        values[i] = (uint32_t)term->value;
        chain->misses |=
            term->kind == SPVD_TERM_CONSTANT && (uint64_t)spvd_term_signed(term) >= lengths[i];
    }
    if (nest.count)
        weigh_nest(p, &nest, rpo);
    else if (!chain->misses)
        chain->folded = values;
}

/* An index that reaches a join stays a value, and only the device knows a specialized length. */
static bool may_fold(struct spvd_reference *chain)
{
    return chain && chain->is_indexed && !chain->reaches_join &&
           chain->root->kind == SPVD_REFERENCE_VARIABLE && !chain->root->array.specialized_length &&
           !spvd_group_of(chain)->problem;
}

static bool has_foldable_chain(const struct spvd_trace *trace, const struct spvd_function *function)
{
    SPVD_EACH_INST (trace->module, inst, function->start, function->end)
        if (may_fold(spvd_reference_of(trace, spvd_inst_result(inst))))
            return true;
    return false;
}

bool spvd_loops_fold(struct spvd_builder *b, struct spvd_trace *trace,
                     const struct spvd_function *function, struct spvd_unroll_budget *budget)
{
    const struct spvd_module *module = trace->module;
    if (!function->block_count || !has_foldable_chain(trace, function))
        return false;
    struct planner p = { .module = module, .budget = budget };
    p.branches = spvd_branches_of(trace->analysis, function);
    p.terms = spvd_terms_of(trace->analysis, function);
    p.candidates = SPVD_NEW(module->context, struct candidate, function->block_count);
    for (uint32_t rpo = 0; rpo < function->block_count; rpo++) {
        const struct spvd_block *block = spvd_block_at(p.branches, rpo);
        SPVD_EACH_INST (module, inst, block->body, block->tail) {
            struct spvd_reference *chain = spvd_reference_of(trace, spvd_inst_result(inst));
            if (may_fold(chain))
                weigh_chain(&p, chain, rpo);
        }
    }

    SPVD_LIST(struct spvd_unrolled_loop) chosen = { 0 };
    for (uint32_t rpo = 0; rpo < function->block_count && budget->words; rpo++) {
        if (!p.candidates[rpo].is_wanted)
            continue;
        *SPVD_APPEND(module->context, chosen) = p.candidates[rpo].loop;
        /* A loop that starts at this one's merge waits for the next level. */
        rpo = p.candidates[rpo].loop.merge;
    }
    if (chosen.count)
        spvd_unroll(b, function, p.branches, chosen.items, chosen.count, budget);
    return chosen.count != 0;
}
