/* Which scalars of each value are used. A few walks backwards find it, so it errs towards fewer.
 */
#ifndef SPVD_PASSES_ANALYSIS_DEMAND_H
#define SPVD_PASSES_ANALYSIS_DEMAND_H

#include "passes/analysis/uses.h"

struct spvd_demand {
    uint64_t maybe, sure; /* a bit for each scalar: on some way, and whenever it is computed */
    /* Blocks of one chain run equally often. Each function's first block starts one. */
    uint32_t chain;
    bool has_one_way_on; /* of a block */
};

enum spvd_demand_kind {
    SPVD_DEMAND_CONSUMED, /* only what has an effect counts */
    /* So does what stays: in any output, a running sum, or an array at a run-time index. */
    SPVD_DEMAND_KEPT,
};

/* By id, over the functions that the chosen entry points reach. Labels have their chains. */
const struct spvd_demand *spvd_value_demands(struct spvd_analysis *analysis,
                                             enum spvd_demand_kind kind);
/* That of the blocks which every invocation of the lone entry point runs once, or 0. */
uint32_t spvd_top_chain(struct spvd_analysis *analysis);

#endif
