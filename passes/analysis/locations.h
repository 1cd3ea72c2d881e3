/* Where the scalars of a stage's inputs and outputs lie. */
#ifndef SPVD_PASSES_ANALYSIS_LOCATIONS_H
#define SPVD_PASSES_ANALYSIS_LOCATIONS_H

#include "passes/analysis/analysis.h"

#define SPVD_NO_LOCATION UINT32_MAX
#define SPVD_AT_POSITION (UINT32_MAX - 1)
#define SPVD_AT_DEPTH (UINT32_MAX - 2)

/* Of one scalar of a variable: four times its location plus its component, below
 * 32 * SPVD_INPUT_WORDS; or one of the above. */
uint32_t spvd_interface_place(struct spvd_analysis *analysis, spvd_id variable, uint32_t index);

#endif
