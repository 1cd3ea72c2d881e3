#include "passes/analysis/facts.h"

#include "passes/analysis/exits.h"

#define MAX_CONDITION_DEPTH 4u

/* Returns the last fact, with those that follow from a condition's having that value. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_CONDITION_DEPTH */
static uint32_t learn(struct spvd_facts *known, uint32_t facts, uint32_t condition, bool value,
                      uint32_t depth)
{
    const struct spvd_term *term = &known->terms->all.items[condition];
    uint32_t operation = term->operation;
    if (term->kind != SPVD_TERM_OPERATION || depth == MAX_CONDITION_DEPTH)
        return facts;
    if (operation == SpvOpLogicalNot)
        return learn(known, facts, term->operands[0], !value, depth + 1);
    if (operation == (value ? SpvOpLogicalAnd : SpvOpLogicalOr)) {
        facts = learn(known, facts, term->operands[0], value, depth + 1);
        return learn(known, facts, term->operands[1], value, depth + 1);
    }
    if (operation < SpvOpIEqual || operation > SpvOpSLessThanEqual ||
        known->terms->all.items[term->operands[0]].width != 32)
        return facts;
    *SPVD_APPEND(known->terms->module->context, known->all) =
        (struct spvd_fact){ term->operands[0],
                            value ? operation : spvd_negated_comparison(operation),
                            term->operands[1], facts };
    return known->all.count;
}

static uint32_t learn_edge(struct spvd_facts *known, uint32_t facts, uint32_t from, uint32_t to)
{
    const struct spvd_cfg *cfg = known->terms->branches->cfg;
    const uint32_t *branch = spvd_terminator_at(cfg, from);
    spvd_id label = cfg->nodes[to].block->label;
    uint32_t loop = cfg->nodes[from].loop;
    /* A loop that is ended by force takes such a way out, whatever its condition. */
    if (spvd_inst_op(branch) != SpvOpBranchConditional || branch[2] == branch[3] ||
        (loop && spvd_goes_straight_out(cfg, loop, label)))
        return facts;
    return learn(known, facts, spvd_term_at(known->terms, branch[1], from), branch[2] == label, 0);
}

void spvd_facts_find(struct spvd_facts *known, struct spvd_terms *terms)
{
    const struct spvd_branches *branches = terms->branches;
    struct spvd_block_facts *blocks =
        SPVD_NEW(terms->module->context, struct spvd_block_facts, branches->cfg->count);
    *known = (struct spvd_facts){ .terms = terms, .blocks = blocks };
    uint32_t *passed = SPVD_NEW(branches->module->context, uint32_t, branches->cfg->count);
    for (uint32_t rpo = 1, depth = 1; rpo < branches->cfg->count; rpo++) {
        const struct spvd_branch_node *node = &branches->nodes[rpo];
        while (depth > 1 && !spvd_always_precedes(branches, passed[depth - 1], rpo))
            depth--;
        blocks[rpo].facts = node->entries == 1
                                ? learn_edge(known, blocks[node->entry].facts, node->entry, rpo)
                                : blocks[passed[depth - 1]].facts;
        passed[depth++] = rpo;
    }
    for (uint32_t rpo = 1; rpo < branches->cfg->count; rpo++) {
        uint32_t latch = branches->nodes[rpo].latch;
        if (latch)
            blocks[rpo].back_facts = learn_edge(known, blocks[latch].facts, latch, rpo);
    }
}

struct spvd_fact spvd_fact_about(const struct spvd_facts *known, uint32_t number, uint32_t term)
{
    struct spvd_fact fact = known->all.items[number - 1];
    if (fact.right == term)
        return (struct spvd_fact){ term, spvd_mirrored_comparison(fact.comparison), fact.left,
                                   fact.earlier };
    fact.left = fact.left == term ? term : 0;
    return fact;
}
