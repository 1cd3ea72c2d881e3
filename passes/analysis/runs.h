/* The bytes that a value's scalars take in memory, without the padding between them. */
#ifndef SPVD_PASSES_ANALYSIS_RUNS_H
#define SPVD_PASSES_ANALYSIS_RUNS_H

#include "passes/analysis/bytes.h"

/* In bytes from the start of an object, or in scalars where it has no layout. */
struct spvd_run {
    uint32_t first, size;
};

#define SPVD_MAX_RUNS 16u
#define SPVD_MAX_RUN_SCALARS 256u /* in all the runs of one value */

struct spvd_runs {
    struct spvd_run items[SPVD_MAX_RUNS];
    uint32_t count;
    uint32_t unit; /* the size of its least scalar */
};

struct spvd_run spvd_scalar_bytes(struct spvd_analysis *analysis, struct spvd_memory_object object,
                                  uint32_t index);

/* Joins the scalars that have a bit in which, where all ones takes in those past the 64th too.
 * Returns false if the runs or the scalars are too many, or are not known. */
bool spvd_runs_of(struct spvd_analysis *analysis, struct spvd_memory_object object, bool has_layout,
                  uint64_t which, struct spvd_runs *out);

#endif
