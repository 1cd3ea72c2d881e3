/* Whether an invocation may leave a loop early, and by which way. */
#ifndef SPVD_PASSES_ANALYSIS_EXITS_H
#define SPVD_PASSES_ANALYSIS_EXITS_H

#include "passes/analysis/calls.h"
#include "passes/analysis/cfg.h"

/* By block: whether a barrier may run in it or after it, in its function or a caller. */
const bool *spvd_barriers_ahead_of(struct spvd_analysis *analysis);

struct spvd_exit {
    uint32_t rpo; /* of a conditional branch that every round comes to; 0 if there is none */
    bool when;    /* the condition under which it leaves */
};

/* Whether a branch to that label leaves the loop or the function, with no other choice on its way.
 */
bool spvd_goes_straight_out(const struct spvd_cfg *cfg, uint32_t header, spvd_id label);
/* The first one whose rpo is at least first. */
struct spvd_exit spvd_find_exit(const struct spvd_cfg *cfg, uint32_t header, uint32_t first);
/* Whether no round of a loop goes back without coming to that block. It errs towards false. */
bool spvd_is_in_every_round(const struct spvd_cfg *cfg, uint32_t header, uint32_t rpo);

/* Whether a return may be added at the start of a loop's rounds. */
bool spvd_may_return_from(const struct spvd_cfg *cfg, uint32_t header);

#endif
