/* The classes by which a catalogue tells descriptors apart. */
#ifndef SPVD_COMMON_DESCRIPTOR_CLASSES_H
#define SPVD_COMMON_DESCRIPTOR_CLASSES_H

#include <spvd/spvd.h>
#include <stdbool.h>

/* SPVD_DESCRIPTOR_CLASSES for a type that has none. */
static inline uint32_t spvd_descriptor_class(uint32_t type)
{
    if (type == SPVD_DESCRIPTOR_ACCELERATION_STRUCTURE ||
        type == SPVD_DESCRIPTOR_ACCELERATION_STRUCTURE_NV)
        return SPVD_ACCELERATION_STRUCTURE_CLASS;
    return type <= SPVD_DESCRIPTOR_INPUT_ATTACHMENT ? type : SPVD_DESCRIPTOR_CLASSES;
}

/* Whether its descriptor_sizes count. */
static inline bool spvd_request_has_sizes(const struct spvd_request *request)
{
    return request->mapping_count > 0 || request->flags & SPVD_REQUEST_BOUND_HEAPS;
}

#endif
