/* What the size of a workgroup says about the built-ins that number its invocations. */
#ifndef SPVD_PASSES_ANALYSIS_WORKGROUP_H
#define SPVD_PASSES_ANALYSIS_WORKGROUP_H

#include "passes/analysis/analysis.h"

/* The most that a word can be, if it is LocalInvocationIndex or a component of LocalInvocationId,
 * and no specialization changes the size. Else all ones. */
uint32_t spvd_most_local_id(struct spvd_analysis *analysis, spvd_id id);

/* The instruction that gives the size of the one chosen entry point's workgroups, in its words 3 to
 * 5: literals in an OpExecutionMode, and else ids. NULL if there is none. */
const uint32_t *spvd_workgroup_sides(struct spvd_analysis *analysis);

static inline bool spvd_has_workgroups(const struct spvd_entry_point *entry)
{
    return entry->model == SpvExecutionModelGLCompute || entry->model == SpvExecutionModelTaskNV ||
           entry->model == SpvExecutionModelMeshNV || entry->model == SpvExecutionModelTaskEXT ||
           entry->model == SpvExecutionModelMeshEXT;
}

#endif
