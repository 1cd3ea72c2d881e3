/* A module's descriptor variables, as resources.h finds them. */
#ifndef SPVD_PASSES_ANALYSIS_RESOURCE_H
#define SPVD_PASSES_ANALYSIS_RESOURCE_H

#include <spvd/sites.h>

#include "passes/analysis/analysis.h"

/* A set's number and a slot in its state block fit in one word. */
#define SPVD_SLOT_BITS 27

/* A constant of the module, which specialization or the driver may set, or else a literal. */
struct spvd_heap_bytes {
    spvd_id id;
    uint32_t literal;
};

struct spvd_heap_term {
    struct spvd_heap_bytes bytes;
    spvd_id index, array; /* what multiplies them, and in what type; or 0 */
};

/* Where a chain into a heap leads: to the sum of the terms, and a stride for each element. */
struct spvd_heap_offset {
    SPVD_LIST(struct spvd_heap_term) terms;
    bool varies; /* a term has a run-time index */
    struct spvd_heap_bytes stride;
};

struct spvd_resource {
    struct spvd_variable row; /* its name is left to the site table */
    uint32_t number;          /* its index among the resources */
    spvd_id element_type;
    spvd_id length; /* of its own array: a constant, a specialization constant, or 0 */
    bool length_is_specialized;
    const char *problem; /* why nothing can be checked through it, or NULL */
    /* Of a mapped one. sampler_path is NULL unless it is two descriptors. */
    const struct spvd_heap_path *path, *sampler_path;
    uint32_t first_element; /* of its mapping: how many bindings that has before it */

    /* Of one that has no variable of its own: see heap_chains.h. Its path names only the heap. */
    const struct spvd_heap_offset *heap_offset;
    const uint32_t *first_chain;
    uint32_t index_word; /* of its chains, or 0 */

    /* Known once it is used: */
    const struct spvd_binding *binding;
    uint32_t header_slot, first_slot; /* 8-byte units of its set's state block */
};

struct spvd_resources {
    const struct spvd_module *module;
    struct spvd_resource *items;
    uint32_t count;
    /* From the id of a chain, or of a copy of it, to a number from 1. */
    struct spvd_map by_heap_chain;
    /* Sorted by set and binding. The two arrays run in step. */
    struct spvd_binding *bindings;
    uint32_t *first_slots;
    uint32_t binding_count;
    struct spvd_map marks_taken; /* by set and binding */
    bool are_in_heaps;           /* there is then one binding, which stands for the catalogue */
};

#endif
