/* Descriptor sets. A change goes straight to the block that shaders read, so it costs the same
 * before a set is bound as after, and a submission costs nothing. */
#ifndef SPVD_LAYER_STATE_SETS_H
#define SPVD_LAYER_STATE_SETS_H

#include "resources.h"
#include "set_layouts.h"

struct descriptor {
    struct use resource, sampler;
};

struct set {
    LIST_ENTRY(set) link;
    VkDescriptorSet handle;
    uint64_t serial; /* tells it from a later set with the same handle */
    const struct set_interface *interface;
    struct spvd_set *states;
    struct block *block; /* NULL if shaders cannot see it */
    uint32_t descriptor_count;
    struct descriptor descriptors[];
};

/* Frees host memory alone, for when the device goes. */
void set_free(void *set);

/* These need the device's state_lock. */
void set_lose_resource(const struct use *use);
struct descriptor *set_descriptor(struct set *set, uint32_t binding, uint32_t index);

#endif
