/* Follows every pointer and handle from its variable to the instructions that use it, and decides
 * which arrays can be rewritten. */
#ifndef SPVD_PASSES_TRANSFORMS_LEGALIZE_TRACE_H
#define SPVD_PASSES_TRANSFORMS_LEGALIZE_TRACE_H

#include "passes/transforms/legalize/paths.h"

struct spvd_trace *spvd_trace_module(struct spvd_analysis *analysis, enum spvd_arrays arrays,
                                     uint32_t array_limit);

#endif
