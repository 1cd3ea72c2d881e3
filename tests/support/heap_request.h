/* Turns a request whose root is in push data into one for any module. */
#ifndef SPVD_TESTS_SUPPORT_HEAP_REQUEST_H
#define SPVD_TESTS_SUPPORT_HEAP_REQUEST_H

#include <spvd/spvd.h>

#include "common/macros.h"

/* Every variable of the first sets lies in a heap, each set by another way. */
static inline void map_to_heaps(struct spvd_request *request)
{
    static const uint32_t sizes[SPVD_DESCRIPTOR_CLASSES] = { 16, 0,  32, 32, 4,  8,
                                                             16, 24, 0,  0,  32, 8 };
    static struct spvd_mapping mappings[SPVD_MAX_SETS];
    for (uint32_t set = 0; set < ARRAY_LEN(mappings); set++) {
        const struct spvd_heap_path path = { .source = (set + 1) % SPVD_FROM_HEAP_DATA,
                                             .index_stride = 32,
                                             .array_stride = 32 };
        mappings[set] = (struct spvd_mapping){ set, 0, UINT32_MAX, UINT32_MAX, path, path };
    }
    request->mappings = mappings;
    request->mapping_count = ARRAY_LEN(mappings);
    request->descriptor_sizes = sizes;
    request->uniform_alignment = request->storage_alignment = 16;
    request->flags =
        (request->flags & ~(uint32_t)SPVD_REQUEST_REFLECT_LAYOUT) | SPVD_REQUEST_BOUND_HEAPS;
    request->root_set = SPVD_MAX_SETS;
}

#endif
