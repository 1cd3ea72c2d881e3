/* Which entry points a request chooses, and which functions they reach. */
#ifndef SPVD_PASSES_ANALYSIS_CALLS_H
#define SPVD_PASSES_ANALYSIS_CALLS_H

#include "passes/analysis/analysis.h"

struct spvd_calls {
    bool *chosen;  /* by entry point */
    bool *reached; /* by function: from a chosen entry point */
    /* The functions that any entry point reaches, by index, each after those that it calls. */
    uint32_t *order;
    uint32_t order_count;
    uint32_t chosen_count, last_chosen;
};

/* Fails on recursion and on an entry point that is not there. Spreads each function's flags to its
 * callers, and to the blocks that call it. */
const struct spvd_calls *spvd_calls_of(struct spvd_analysis *analysis);

/* NULL if the request chooses several. */
const struct spvd_entry_point *spvd_lone_entry(struct spvd_analysis *analysis);

/* Gives each function whose value is 0 the value of a function that it calls. */
void spvd_calls_spread(const struct spvd_module *module, const struct spvd_calls *calls,
                       uint32_t *values);

/* By function: whether no invocation enters it twice. It errs towards false. */
const bool *spvd_calls_run_once(const struct spvd_module *module, const struct spvd_calls *calls);

static inline uint32_t spvd_function_index(const struct spvd_module *module, spvd_id function)
{
    return spvd_info(module, function)->slot;
}

#endif
