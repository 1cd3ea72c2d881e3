/* What proved commands need of descriptor sets, from their recording until their work has ended.
 * Such a command has no guard. So a resource that it needs outlives the program's call to destroy
 * it, and the layer reports what the guard would have. */
#ifndef SPVD_LAYER_STATE_RELIANCES_H
#define SPVD_LAYER_STATE_RELIANCES_H

#include "pins.h"

#include <spvd/proofs.h>

/* Of one command on one set. All of it needs the state's lock. */
struct reliance {
    LIST_ENTRY(reliance) link;
    const struct spvd_set *states; /* NULL once the set has gone */
    const struct spvd_premise *premises;
    size_t premise_count;
    const struct spvd_premise *broken; /* by a destruction; or NULL */
    uint32_t broken_index;
};
LIST_HEAD(reliances, reliance);

/* A proof whose premises in a set have been seen to hold, since its descriptors last changed. */
struct held_proof {
    uint64_t prover, number;
    uint32_t set_index;
};
enum { HELD_PROOFS = 2 }; /* for a vertex and a fragment shader */

/* These need the state's lock. */

/* A descriptor of their set has lost its resource. Returns whether any of them needs that. */
bool reliances_break(struct state *state, struct reliances *list, uint32_t binding, uint32_t index);
/* Their set is going. */
void reliances_orphan(struct reliances *list);
/* False if a descriptor has been written since, with less than it needs. */
bool reliance_still_holds(const struct reliance *reliance);
void reliance_end(struct state *state, struct reliance *reliance);

/* Forgets a resource, and runs its destruction now or when no broken reliance is left. */
void resource_destroy(struct state *state, enum object_kind kind, const struct destruction *given);
/* Runs those that wait for nothing any more, or all. Returns whether there were any. */
bool run_due_destructions(struct state *state, bool all);

#endif
