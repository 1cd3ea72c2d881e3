/* A function's blocks in structured order: each construct is one run that ends just before its
 * merge block, and every block comes after those that dominate it. */
#ifndef SPVD_PASSES_ANALYSIS_CFG_H
#define SPVD_PASSES_ANALYSIS_CFG_H

#include "passes/analysis/analysis.h"

/* Nodes name each other by their index in that order, which is a reverse postorder: their rpo. */
struct spvd_node {
    const struct spvd_block *block;
    const uint32_t *successors; /* where its terminator branches to */
    uint32_t successor_count;
    uint32_t dominator;
    uint32_t first, span;  /* its preorder number in the dominator tree, and its subtree's size */
    uint32_t predecessors; /* its forward edges, counting a header's edges to merge and continue */
    uint32_t merge;        /* 0 unless it heads a construct */
    uint32_t loop;         /* the innermost loop header around it or itself, or 0 */
    uint32_t outer;        /* of a loop header: the header of the loop around it, or 0 */
    bool is_loop;
    bool is_closed; /* it heads a construct that is left only through its merge */

    /* These describe the whole construct that it heads, or without one its own block. */
    uint32_t accesses;
    uint32_t lowest, highest; /* the least and the greatest rpo that any branch goes to */
    bool leaves;              /* an invocation may return or terminate inside */
};

struct spvd_cfg {
    const struct spvd_module *module;
    const struct spvd_function *function;
    struct spvd_node *nodes;
    uint32_t count;
    uint32_t *rpos; /* by block, from the function's first */
};

const struct spvd_cfg *spvd_cfg_of(struct spvd_analysis *analysis,
                                   const struct spvd_function *function);

static inline const uint32_t *spvd_terminator_at(const struct spvd_cfg *cfg, uint32_t rpo)
{
    return cfg->module->words + cfg->nodes[rpo].block->terminator;
}

/* It errs towards false, since it counts the edges to merge and continue blocks. */
static inline bool spvd_dominates(const struct spvd_cfg *cfg, uint32_t above, uint32_t below)
{
    return cfg->nodes[below].first - cfg->nodes[above].first < cfg->nodes[above].span;
}

/* The rpo of a label, or UINT32_MAX if the function has no such block. */
uint32_t spvd_rpo_of(const struct spvd_cfg *cfg, spvd_id label);
/* The rpo of a loop's continue target. */
uint32_t spvd_continue_of(const struct spvd_cfg *cfg, uint32_t header);
/* Whether the block before a loop can use an id. */
bool spvd_is_defined_before(const struct spvd_cfg *cfg, uint32_t header, spvd_id id);
bool spvd_branches_to(const struct spvd_cfg *cfg, uint32_t from, uint32_t to);
/* The words from one label of an OpSwitch to the next. */
uint32_t spvd_case_words(const struct spvd_module *module, const uint32_t *inst);

#endif
