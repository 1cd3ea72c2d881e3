/* The edges that execution can take through a function. Unlike struct spvd_cfg's dominators, these
 * do not count a header's mention of its merge and continue blocks. */
#ifndef SPVD_PASSES_ANALYSIS_BRANCHES_H
#define SPVD_PASSES_ANALYSIS_BRANCHES_H

#include "passes/analysis/cfg.h"

struct spvd_branch_node {
    uint32_t entries; /* forward edges to it */
    uint32_t entry;   /* the source of one of them */
    uint32_t bypass;  /* the first node after it that a live block before it branches to */
    uint32_t latch;   /* of a loop that can go round: the source of its back edge */
    uint32_t loop;    /* the innermost such loop around it or itself, or 0 */
    uint32_t outer;   /* of such a loop: the next one around it */
    bool is_live;
};

struct spvd_branches {
    const struct spvd_module *module;
    const struct spvd_cfg *cfg;
    struct spvd_branch_node *nodes; /* by rpo */
};

const struct spvd_branches *spvd_branches_of(struct spvd_analysis *analysis,
                                             const struct spvd_function *function);

static inline const struct spvd_block *spvd_block_at(const struct spvd_branches *branches,
                                                     uint32_t rpo)
{
    return branches->cfg->nodes[rpo].block;
}

/* Whether every way to the later node passes the earlier. It errs towards false. */
static inline bool spvd_always_precedes(const struct spvd_branches *branches, uint32_t earlier,
                                        uint32_t later)
{
    return earlier <= later && later < branches->nodes[earlier].bypass;
}

/* Loop 0 is the whole function. */
static inline bool spvd_loop_holds(const struct spvd_branches *branches, uint32_t loop,
                                   uint32_t rpo)
{
    return loop == 0 || (loop <= rpo && rpo < branches->cfg->nodes[loop].merge);
}

#endif
