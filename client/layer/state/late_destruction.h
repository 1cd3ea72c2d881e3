/* A proved command has no guard. So a resource that it needs outlives the program's call to destroy
 * it, and the layer reports what the guard would have. */
#ifndef SPVD_LAYER_STATE_LATE_DESTRUCTION_H
#define SPVD_LAYER_STATE_LATE_DESTRUCTION_H

#include "pins.h"

/* Forgets a resource, and runs its destruction now or when no broken reliance is left. */
void resource_destroy(struct state *state, enum object_kind kind, const struct destruction *given);
/* Runs those that wait for nothing any more, or all. Returns whether there were any. */
bool run_due_destructions(struct state *state, bool all);

#endif
