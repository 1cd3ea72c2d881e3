/* What a store to a stage's output means. */
#ifndef SPVD_PASSES_ANALYSIS_OUTPUTS_H
#define SPVD_PASSES_ANALYSIS_OUTPUTS_H

#include "passes/analysis/origin.h"

enum spvd_output_role { SPVD_OUTPUT_OTHER, SPVD_OUTPUT_POSITION, SPVD_OUTPUT_COLOUR };

/* A store is an OpStore or an OpCopyMemory. */
spvd_id spvd_stored_type(const struct spvd_module *module, const uint32_t *store);

/* A colour is a fragment shader's floating-point output. */
enum spvd_output_role spvd_role_of_store(struct spvd_analysis *analysis, const uint32_t *store);

#endif
