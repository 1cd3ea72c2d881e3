/* Our stores, even unexecuted, make a driver run depth tests after the fragment shader. This finds
 * the shaders for which running them before cannot change the picture, and those that a second draw
 * could check instead. */
#ifndef SPVD_PASSES_ANALYSIS_EARLY_TESTS_H
#define SPVD_PASSES_ANALYSIS_EARLY_TESTS_H

#include "passes/analysis/analysis.h"

/* When the fragment tests of an instrumented entry point run. */
enum spvd_tests {
    SPVD_TESTS_AS_WRITTEN,
    SPVD_TESTS_MADE_EARLY, /* it is to get EarlyFragmentTests */
    SPVD_TESTS_MADE_LATE,  /* by our stores alone */
};

enum spvd_tests spvd_tests_of(struct spvd_analysis *analysis, const struct spvd_entry_point *entry);

bool spvd_discards(const struct spvd_module *module, const struct spvd_entry_point *entry);
/* Whether running it twice shows nowhere but in its outputs. */
bool spvd_is_repeatable(const struct spvd_module *module, const struct spvd_entry_point *entry);

#endif
