/* Which loops end by themselves, whatever their failed reads yield. */
#ifndef SPVD_PASSES_ANALYSIS_BOUNDED_H
#define SPVD_PASSES_ANALYSIS_BOUNDED_H

#include "passes/analysis/cfg.h"

/* Whether the loop never goes back, or every round tests a counter that a constant moves towards a
 * limit which stays where it is, or a mask that loses a bit. An unsigned limit that is a difference
 * does not count: a zero in it gives billions of rounds. It errs towards false. */
bool spvd_loop_is_bounded(struct spvd_analysis *analysis, const struct spvd_cfg *cfg,
                          uint32_t header);
/* Whether a value is a counter of the loop that a constant lowers, or just below one. */
bool spvd_counts_down(struct spvd_analysis *analysis, const struct spvd_cfg *cfg, uint32_t header,
                      spvd_id value);

#endif
