/* A function's blocks in structured order: each construct is one run that ends just before its
 * merge block, and every block comes after those that dominate it. */
#ifndef SPVD_PASSES_ANALYSIS_CFG_H
#define SPVD_PASSES_ANALYSIS_CFG_H

#include "passes/ir/module.h"

/* Nodes name each other by their place in the order. */
struct spvd_node {
    const struct spvd_block *block;
    uint32_t dominator;
    uint32_t first, span;     /* its place and its subtree's size, in the dominator tree */
    uint32_t predecessors;    /* forward edges, a header's edge to its merge among them */
    uint32_t merge;           /* 0 unless it heads a construct */
    uint32_t loop;            /* the innermost loop header around it or itself, or 0 */
    uint32_t outer;           /* of a loop header: the one around it, or 0 */
    uint32_t accesses;        /* of the whole construct, or of the block if it heads none */
    uint32_t lowest, highest; /* of the places that the same branches to */
    bool leaves;              /* the same may return or stop */
    bool is_loop;
    bool is_closed; /* it heads a construct that is left only through its merge */
};

struct spvd_cfg {
    struct spvd_node *nodes;
    uint32_t count;
    uint32_t first_block;
    uint32_t *places; /* by block, from first_block */
};

struct spvd_cfg spvd_cfg_build(const struct spvd_module *module,
                               const struct spvd_function *function);

/* It errs towards false, since it counts the edges to merge and continue blocks. */
static inline bool spvd_dominates(const struct spvd_cfg *cfg, uint32_t above, uint32_t below)
{
    return cfg->nodes[below].first - cfg->nodes[above].first < cfg->nodes[above].span;
}

/* The place of a label, or UINT32_MAX if the function has no such block. */
uint32_t spvd_cfg_place(const struct spvd_module *module, const struct spvd_cfg *cfg,
                        spvd_id label);

#endif
