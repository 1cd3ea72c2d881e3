/* Values that a driver can see are the same for all invocations. */
#ifndef SPVD_PASSES_ANALYSIS_UNIFORM_H
#define SPVD_PASSES_ANALYSIS_UNIFORM_H

#include "passes/analysis/analysis.h"

/* Whether a value is made only of constants, the workgroup's id, and what they select from push
 * constants and buffers, and chosen only by such conditions. It errs towards false. */
bool spvd_is_plainly_uniform(struct spvd_analysis *analysis, spvd_id value);
/* Whether that holds for every index into an array that a handle of this type may come from. */
bool spvd_indexes_uniformly(struct spvd_analysis *analysis, spvd_id type);

#endif
