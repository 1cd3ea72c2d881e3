/* Which of the request's mappings a variable has, and what a module reads of its push data. */
#ifndef SPVD_PASSES_ANALYSIS_MAPPINGS_H
#define SPVD_PASSES_ANALYSIS_MAPPINGS_H

#include "passes/analysis/resource.h"

static inline bool spvd_uses_heaps(const struct spvd_request *request)
{
    return request->root_kind == SPVD_ROOT_PUSH_DATA;
}

/* Whether it gives a buffer's bytes, and not a descriptor. */
static inline bool spvd_is_data_source(uint32_t source)
{
    return (source >= SPVD_FROM_HEAP_DATA && source <= SPVD_FROM_INDIRECT_ADDRESS) ||
           source == SPVD_FROM_RECORD_DATA || source == SPVD_FROM_RECORD_ADDRESS;
}

/* Fails on a mapping that makes no sense. */
void spvd_mappings_check(const struct spvd_analysis *analysis);
/* Gives a resource its mapping or its problem, if its set has any mapping. */
void spvd_resource_map(const struct spvd_analysis *analysis, struct spvd_resource *resource);
/* The same for one that a chain takes straight from that heap. */
void spvd_resource_map_to_heap(const struct spvd_analysis *analysis, struct spvd_resource *resource,
                               uint32_t heap);
/* See SPVD_RESULT_READS_ROOT_BYTES. */
bool spvd_reads_root_bytes(struct spvd_analysis *analysis, const struct spvd_resources *resources);

#endif
