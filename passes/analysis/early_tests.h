/* Our stores, even unexecuted, make a driver run depth tests after the fragment shader. This finds
 * the shaders for which running them before cannot change the picture. */
#ifndef SPVD_PASSES_ANALYSIS_EARLY_TESTS_H
#define SPVD_PASSES_ANALYSIS_EARLY_TESTS_H

#include "passes/analysis/analysis.h"

bool spvd_wants_early_tests(struct spvd_analysis *analysis, const struct spvd_entry_point *entry);

#endif
