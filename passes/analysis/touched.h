/* The bytes or scalars that an access really touches, from its pointer on. */
#ifndef SPVD_PASSES_ANALYSIS_TOUCHED_H
#define SPVD_PASSES_ANALYSIS_TOUCHED_H

#include "passes/analysis/access.h"
#include "passes/analysis/runs.h"

/* Returns why they are not known, or NULL. */
const char *spvd_runs_of_access(struct spvd_analysis *analysis, const struct spvd_access *access,
                                bool has_layout, struct spvd_runs *out);

static inline bool spvd_access_writes(const struct spvd_access *access)
{
    return access->kind != SPVD_ACCESS_READ && spvd_inst_op(access->inst) != SpvOpAtomicLoad;
}

#endif
