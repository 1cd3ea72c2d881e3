/* Knows a descriptor by its bytes: see <spvd/heaps.h>. Straight code probes the one entry where it
 * most likely is. All else, from a collision to a fault, is left to a function that is seldom run.
 */
#ifndef SPVD_PASSES_RUNTIME_CATALOGUE_H
#define SPVD_PASSES_RUNTIME_CATALOGUE_H

#include "passes/runtime/memory.h"

struct spvd_bound_heap {
    struct spvd_address start;
    spvd_id size, catalogue_order;
};

/* At the cursor. */
struct spvd_bound_heap spvd_load_heap(struct spvd_runtime *rt, uint32_t number);

struct spvd_descriptor_bytes {
    uint32_t set; /* that has the catalogue */
    uint32_t heap, class;
    spvd_id offset;
    uint32_t offset_bits; /* no bit below the lowest of these is set in the offset */
    bool is_constant;     /* the offset, which is then offset_bits */
    spvd_id is_inside;    /* of its array, or 0 if it must be */
    /* In the prologue: the offset and is_inside use nothing that precedes that word of it. */
    bool is_movable;
    uint32_t first_word;
};

struct spvd_catalogued {
    spvd_id entry, state, marks;
};

/* At the cursor. One that is outside its array or its heap has SPVD_STATE_OUT_OF_RANGE. */
struct spvd_catalogued spvd_look_up_bytes(struct spvd_runtime *rt,
                                          const struct spvd_descriptor_bytes *bytes);

#endif
