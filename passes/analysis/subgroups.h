/* Which subgroup operations added code may use: those that the request grants, and those that the
 * chosen entry point needs anyway. */
#ifndef SPVD_PASSES_ANALYSIS_SUBGROUPS_H
#define SPVD_PASSES_ANALYSIS_SUBGROUPS_H

#include "passes/analysis/analysis.h"

bool spvd_may_add_ballots(struct spvd_analysis *analysis);
bool spvd_may_add_subgroup_arithmetic(struct spvd_analysis *analysis);

#endif
