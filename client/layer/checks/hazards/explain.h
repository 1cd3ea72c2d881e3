/* Reports a hazard: its two commands, what they share, and the barrier that would order them. */
#ifndef SPVD_LAYER_CHECKS_HAZARDS_EXPLAIN_H
#define SPVD_LAYER_CHECKS_HAZARDS_EXPLAIN_H

#include "order.h"

struct hazard {
    const struct placed_access *earlier, *later;
    struct region common; /* what both touch */
    struct region where;  /* the part of it that is not ordered */
    bool is_warning;
};

/* It takes the state's lock. */
void hazard_report(struct state *state, struct messengers *messengers,
                   const struct timeline *timeline, const struct hazard *hazard);

#endif
