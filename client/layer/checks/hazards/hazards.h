/* `hazard` on the host. A batch joins the timeline when it is submitted. Once its shaders have
 * finished, and all before it, its accesses are compared with the earlier ones. It is dropped when
 * the host has waited for it, and nothing that it could conflict with is left to judge. The caller
 * locks. */
#ifndef SPVD_LAYER_CHECKS_HAZARDS_HAZARDS_H
#define SPVD_LAYER_CHECKS_HAZARDS_HAZARDS_H

#include "edges.h"
#include "pairs.h"

struct hazards {
    struct timeline timeline;
    struct pairs pairs;
    struct edges edges;
    struct heap *outputs;
    struct batch *last_judged; /* or NULL if the oldest is the next */
    uint32_t salt;
    unsigned extra_order; /* there is more room for notes, by this power of two */
};

/* NULL if memory ran out. */
struct hazards *hazards_create(struct state *state, struct heap *outputs, uint32_t salt);
/* Takes NULL. */
void hazards_destroy(struct hazards *hazards);

/* For a batch that has all its steps. Returns whether any shader of it leaves notes. */
bool hazards_survey(struct hazards *hazards, struct batch *batch);
/* Has those shaders leave their marks at that address. */
void hazards_start(struct hazards *hazards, struct batch *batch, uint64_t marks,
                   uint32_t marks_order);
/* When they have finished, or if there are none. */
void hazards_finish(struct hazards *hazards, struct batch *batch);

/* Reports on the batches that are ready. */
void hazards_judge(struct hazards *hazards, struct messengers *messengers);

#endif
