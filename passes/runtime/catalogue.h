/* Knows a descriptor by its bytes: see <spvd/heaps.h>. */
#ifndef SPVD_PASSES_RUNTIME_CATALOGUE_H
#define SPVD_PASSES_RUNTIME_CATALOGUE_H

#include "passes/runtime/memory.h"

struct spvd_bound_heap {
    struct spvd_address start;
    spvd_id size, catalogue_order;
};

/* At the cursor. */
struct spvd_bound_heap spvd_load_heap(struct spvd_runtime *rt, uint32_t number);

struct spvd_catalogued {
    spvd_id entry, state, marks;
};

/* Of the descriptor of that class at an offset in a heap, where set has the catalogue. Unless it
 * fits there, nothing is read, and its state is SPVD_STATE_OUT_OF_RANGE. */
struct spvd_catalogued spvd_look_up_bytes(struct spvd_runtime *rt, uint32_t set, uint32_t class,
                                          struct spvd_bound_heap heap, spvd_id offset,
                                          spvd_id fits);

#endif
