/* Whether an invocation may leave a loop early, and by which way. */
#ifndef SPVD_PASSES_ANALYSIS_EXITS_H
#define SPVD_PASSES_ANALYSIS_EXITS_H

#include "passes/analysis/calls.h"
#include "passes/analysis/cfg.h"

/* By block: whether a barrier may run in it or after it, in its function or a caller. */
const bool *spvd_find_barriers_ahead(const struct spvd_module *module,
                                     const struct spvd_calls *calls);

struct spvd_exit {
    uint32_t place; /* of a conditional branch that every round comes to; 0 if there is none */
    bool when;      /* the condition under which it leaves */
};

struct spvd_exit spvd_find_exit(const struct spvd_module *module, const struct spvd_cfg *cfg,
                                uint32_t header);

/* Whether a return may be added at the start of a loop's rounds. */
bool spvd_may_return_from(const struct spvd_module *module, const struct spvd_cfg *cfg,
                          uint32_t header);

#endif
