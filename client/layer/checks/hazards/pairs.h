/* Finds the pairs of accesses that conflict, and reports those that nothing orders. */
#ifndef SPVD_LAYER_CHECKS_HAZARDS_PAIRS_H
#define SPVD_LAYER_CHECKS_HAZARDS_PAIRS_H

#include "order.h"

struct pairs {
    struct state *state;
    const struct timeline *timeline;
    struct messengers *messengers;
    struct table owners; /* the accesses to each resource, by its first place */
};

/* Batches must come in the timeline's order. */
void pairs_judge(struct pairs *pairs, struct batch *batch);
/* Before the batch is dropped. */
void pairs_forget(struct pairs *pairs, struct batch *batch);

#endif
