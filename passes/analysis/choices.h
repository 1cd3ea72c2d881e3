/* Branches that only choose a value, as compilers make of `a ? b : c`: each arm is at most one
 * block without a side effect, and the value leaves through phis, or one variable that both arms
 * set. */
#ifndef SPVD_PASSES_ANALYSIS_CHOICES_H
#define SPVD_PASSES_ANALYSIS_CHOICES_H

#include "passes/analysis/cfg.h"

/* The condition, for such a branch, a store in its arm, or a phi at its end; else 0. */
spvd_id spvd_choice_at(struct spvd_analysis *analysis, const uint32_t *inst);

#endif
