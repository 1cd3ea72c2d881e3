/* What the values that a loop carries are in any round. */
#ifndef SPVD_PASSES_SUMMARY_COUNTERS_H
#define SPVD_PASSES_SUMMARY_COUNTERS_H

#include "passes/summary/graph.h"

struct spvd_carried {
    spvd_symbol symbol; /* an SPVD_IS_CARRIED */
    spvd_symbol next;   /* what it is when the loop goes back */
    spvd_symbol step;   /* for spvd_counters_settle() */
    uint32_t cell;      /* or else */
    const uint32_t *phi;
};

struct spvd_walked_loop {
    struct spvd_carried *carried;
    uint32_t count;
    spvd_symbol first_symbol;       /* those from here on come from inside it */
    uint32_t first_fact, last_fact; /* what is known at its start, and when it goes back */
};

/* Replaces each carried symbol with what it is in terms of the loop's round. */
void spvd_counters_settle(struct spvd_graph *graph, struct spvd_walked_loop *loop);

#endif
