/* Results that wait to be compiled, so that this does not depend on the daemon's being there by
 * then. Pipelines with the same shader share one. */
#ifndef SPVD_LAYER_SHADERS_HELD_RESULTS_H
#define SPVD_LAYER_SHADERS_HELD_RESULTS_H

#include <spvd/spvd.h>

struct held_result;

/* Leaves the caller its own. NULL if memory ran out. */
struct held_result *result_hold(struct spvd_result *result);
/* One for the caller to free. Both take NULL. */
struct spvd_result *held_result_share(const struct held_result *held);
void held_result_drop(struct held_result *held);

#endif
