/* Values and accesses that lie a constant apart. Unoptimised code loads its pointers and indices
 * anew for each use, so ids alone would seldom tell. Every answer errs towards false. */
#ifndef SPVD_PASSES_ANALYSIS_DISTANCE_H
#define SPVD_PASSES_ANALYSIS_DISTANCE_H

#include "passes/analysis/access.h"

/* No distance is greater. */
#define SPVD_MAX_DISTANCE (1 << 20)

/* Of two indices or two addresses that a block uses: what to add to the first, in its own width, to
 * get the second. */
bool spvd_value_distance(struct spvd_analysis *analysis, const struct spvd_block *block,
                         spvd_id first, spvd_id second, int32_t *out);

struct spvd_distance {
    int32_t bytes;      /* from one access to the other, unless the index wraps */
    int32_t base_bytes; /* from one base address to the other */
    int32_t elements;   /* that the last run-time index has gone on by: never negative */
};

/* Of two accesses through addresses in one block. It holds only if an invocation that performs the
 * first also comes to the second. */
bool spvd_access_distance(struct spvd_analysis *analysis, const struct spvd_block *block,
                          const struct spvd_access *first, const struct spvd_access *second,
                          struct spvd_distance *out);

/* The innermost step from this one outwards that has a run-time index, or NULL. */
static inline const struct spvd_step *spvd_run_time_step(const struct spvd_step *step)
{
    while (step && !step->index)
        step = step->outer;
    return step;
}

#endif
