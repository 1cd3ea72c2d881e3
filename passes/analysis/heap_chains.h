/* Descriptors that a shader takes straight from ResourceHeapEXT or SamplerHeapEXT. All access
 * chains that differ only in their index make one resource, as if a mapping led there. */
#ifndef SPVD_PASSES_ANALYSIS_HEAP_CHAINS_H
#define SPVD_PASSES_ANALYSIS_HEAP_CHAINS_H

#include "passes/analysis/resource.h"

/* A chain into a heap, and what it leads to. */
struct spvd_heap_chain {
    const uint32_t *inst;
    spvd_id variable;
    uint32_t heap;
    spvd_id type;
    spvd_id length;      /* of the array that it indexes, or 0 */
    uint32_t index_word; /* or 0 */
    struct spvd_heap_offset *offset;
    const char *problem;
};

/* False for any other instruction. */
bool spvd_read_heap_chain(const struct spvd_module *module, const uint32_t *inst,
                          struct spvd_heap_chain *out);

/* Whether the two differ in nothing but their index, and a hash that is then the same. */
bool spvd_heap_chains_match(const struct spvd_heap_chain *chain, const uint32_t *other);
uint64_t spvd_heap_chain_hash(const struct spvd_heap_chain *chain);

#endif
