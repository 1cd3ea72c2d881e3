/* What a draw, dispatch or trace is told to do, in one form for all their commands. */
#ifndef SPVD_LAYER_RECORD_ARGUMENTS_H
#define SPVD_LAYER_RECORD_ARGUMENTS_H

#include "client/layer/state/buffer_ranges.h"

enum entry_kind {
    ENTRY_UNKNOWN,
    ENTRY_DRAW,
    ENTRY_INDEXED_DRAW,
    ENTRY_MESH_TASKS,
    ENTRY_DISPATCH,
    ENTRY_TRACE,
    ENTRY_TRACE_WITH_TABLES,
};

struct arguments {
    enum entry_kind kind;
    uint32_t count, stride; /* of entries; with a counter, the most */
    bool is_indirect, has_counter, is_by_address;

    /* Of an indirect command. */
    struct buffer_range entries, counter;
    const VkStridedDeviceAddressRegionKHR *tables[4]; /* of an ENTRY_TRACE */

    /* Of a direct draw. */
    uint32_t first_instance, instance_count;
    const VkMultiDrawIndexedInfoEXT *indexed; /* its entries */
    VkMultiDrawIndexedInfoEXT only_entry;
};

static inline uint32_t entry_size(enum entry_kind kind)
{
    static const uint8_t sizes[] = {
        [ENTRY_DRAW] = sizeof(VkDrawIndirectCommand),
        [ENTRY_INDEXED_DRAW] = sizeof(VkDrawIndexedIndirectCommand),
        [ENTRY_MESH_TASKS] = sizeof(VkDrawMeshTasksIndirectCommandEXT),
        [ENTRY_DISPATCH] = sizeof(VkDispatchIndirectCommand),
        [ENTRY_TRACE] = sizeof(VkTraceRaysIndirectCommandKHR),
        [ENTRY_TRACE_WITH_TABLES] = sizeof(VkTraceRaysIndirectCommand2KHR),
    };
    return sizes[kind];
}

static inline const VkMultiDrawIndexedInfoEXT *indexed_entry(const struct arguments *arguments,
                                                             uint32_t index)
{
    return (const void *)((const char *)arguments->indexed + (size_t)index * arguments->stride);
}

#endif
