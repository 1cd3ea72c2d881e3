/* Whatever a descriptor can name, and what that rests on: a view dies with its image, and an image
 * with its memory. Each knows its users, so destroying it costs as much as it was used. */
#ifndef SPVD_LAYER_STATE_RESOURCES_H
#define SPVD_LAYER_STATE_RESOURCES_H

#include "client/layer/entry/device.h"

struct use {
    LIST_ENTRY(use) link;
    struct resource *resource;
    struct set *set; /* whose descriptor this is; NULL in a resource's own parent */
};

/* What has to fit a shader's variable. */
struct traits {
    uint8_t kind;         /* enum object_kind; OBJECT_MEMORY where nothing is known */
    uint8_t view_type;    /* of an image view */
    uint8_t texel_kind;   /* enum spvd_scalar_kind */
    uint8_t sample_count; /* of an image and its views, or 0 */
    bool aliases_array;   /* a view of one layer serves both as an array and as none */
};

struct resource {
    struct use parent; /* first, so that a use without a set leads back here */
    LIST_HEAD(, use) users;
    uint64_t handle;
    uint64_t size; /* bytes of a buffer, texels of a buffer view; 0 if unknown */
    struct traits traits;
    atomic_bool dead; /* what it rests on was destroyed */
    bool addressable;
    /* A disjoint image is followed in memory by a resource for each plane, to rest on its own. */
    uint8_t plane_count, plane_number;
    bool range_missing;
    uint64_t address;          /* while it is live */
    struct identity *identity; /* from its first fault on */
};

VkObjectType resource_object_type(const struct resource *resource);

/* These need the device's state_lock, and resource may be NULL. */
uint64_t resource_identity(struct device *device, struct resource *resource);
void use_point_at(struct use *use, struct resource *resource);

#endif
