/* The one walk over the reached functions, callees first and blocks in structured order. */
#ifndef SPVD_PASSES_GUARD_WALK_H
#define SPVD_PASSES_GUARD_WALK_H

#include "passes/guard/guard.h"

/* Returns the builder that holds the checked module, or NULL if there was nothing to check. */
struct spvd_builder *spvd_guard_run(struct spvd_analysis *analysis, struct spvd_sites *sites,
                                    const struct spvd_checker *checkers, uint32_t checker_count);

#endif
