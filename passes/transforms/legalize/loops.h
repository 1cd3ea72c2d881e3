/* Turns descriptor indices into constants by unrolling the loops that they come from. */
#ifndef SPVD_PASSES_TRANSFORMS_LEGALIZE_LOOPS_H
#define SPVD_PASSES_TRANSFORMS_LEGALIZE_LOOPS_H

#include "passes/transforms/legalize/paths.h"
#include "passes/transforms/legalize/unroll.h"

/* Folds the function's descriptor indices that are constant, and unrolls the outermost loops that
 * would make more of them so. Returns whether another level may follow; b then holds this one. */
bool spvd_loops_fold(struct spvd_builder *b, struct spvd_trace *trace,
                     const struct spvd_function *function, struct spvd_unroll_budget *budget);

#endif
