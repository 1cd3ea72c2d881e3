/* Which invocations of a subgroup are active, and which were when they last had to be together. */
#ifndef SPVD_PASSES_CHECKS_DIVERGE_LANES_H
#define SPVD_PASSES_CHECKS_DIVERGE_LANES_H

#include "passes/guard/guard.h"

struct spvd_lanes {
    const char *problem; /* why the module cannot ask, or NULL */
    bool has_workgroups, is_fragment, kills, demotes;
    bool is_needed;    /* by some instruction, so the entry point has to set it */
    spvd_id expected;  /* a private ballot */
    spvd_id function;  /* of the entry point */
    uint32_t next_top; /* the rpo of the entry point's next block that lies in no construct */
    struct spvd_barriers *barriers;
};

struct spvd_lanes *spvd_lanes_of(struct spvd_guard *g);
/* Whether the block at the guard's rpo is one that every invocation runs, and just once. */
bool spvd_all_run_here(struct spvd_guard *g);
/* False if the module cannot ask. The instruction is then listed as unchecked. */
bool spvd_can_ask_lanes(struct spvd_guard *g, const uint32_t *inst);

/* For each block's start. */
void spvd_lanes_enter_block(struct spvd_guard *g);

/* The invocation's number in its subgroup. */
spvd_id spvd_own_lane(struct spvd_builder *b);
/* Ballots, at the cursor: of the active invocations, and of those expected that are not. */
spvd_id spvd_active_lanes(struct spvd_guard *g);
spvd_id spvd_missing_lanes(struct spvd_guard *g);
/* The bits of a ballot from a lane on, up to the end of that lane's word. Zero beyond the last. */
spvd_id spvd_bits_from(struct spvd_builder *b, spvd_id ballot, spvd_id lane);

#endif
