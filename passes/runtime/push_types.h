/* The type of the block that stands in for the module's push constants. The root's two words become
 * members of it. Without scalar layout nothing may lie in the padding that ends a struct, so a word
 * that falls there becomes a member of a wider copy of that struct. */
#ifndef SPVD_PASSES_RUNTIME_PUSH_TYPES_H
#define SPVD_PASSES_RUNTIME_PUSH_TYPES_H

#include "passes/runtime/runtime.h"

#define SPVD_MAX_PUSH_DEPTH 16u

struct spvd_push_type {
    /* The block is the first. Each later one is a wider copy of the member at index of the one
     * before it, or of every element of it. */
    struct spvd_push_level {
        spvd_id original, type;
        uint32_t index;
    } levels[SPVD_MAX_PUSH_DEPTH];
    uint32_t level_count;
    /* Where each word of the root is a member. */
    struct {
        uint32_t level, index;
    } words[2];
};

/* variable is 0 where the entry point has no block. Fails if the root does not fit in. */
struct spvd_push_type spvd_push_type_of(struct spvd_runtime *rt, spvd_id variable);

#endif
