/* Under `draw`: what an update of an acceleration structure has to repeat of its build. It lies in
 * the device's memory, where the inspector compares and replaces it. */
#ifndef SPVD_LAYER_STATE_BUILD_DIGESTS_H
#define SPVD_LAYER_STATE_BUILD_DIGESTS_H

#include "resources.h"

/* A structure has this many, whatever its size. inspect.comp has the same struct. */
enum { BUILD_DIGESTS = 8 };

/* Of some geometries in a row. The three in the middle are sums, so their order is of no matter. */
struct build_digest {
    uint32_t description; /* a hash of the whole structure's counts and formats; 0 if unknown */
    uint32_t indices;     /* hashes of each triangle's number and indices */
    uint32_t activity;    /* hashes of the numbers of inactive primitives */
    uint32_t inactive_count;
    uint32_t is_lost; /* only the host writes it */
};

#define UPDATE_IS_NOT_COMPARED "an update of a structure is not compared with its build"

static inline uint32_t geometries_a_digest(uint32_t geometry_count)
{
    return geometry_count / BUILD_DIGESTS + (geometry_count % BUILD_DIGESTS != 0);
}

/* They are freed with the structure. */
void build_digests_create(struct resource *structure);
/* 0 if it has none. */
uint64_t build_digests_address(struct state *state, VkAccelerationStructureKHR structure);
/* For a structure that is written where the inspector cannot follow. It is never compared again,
 * since nobody knows when, or how often, that happens. */
void build_digests_lose(struct state *state, VkAccelerationStructureKHR structure);

#endif
