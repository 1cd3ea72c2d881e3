/* A descriptor set layout as shaders see it. Equal layouts share one shape, which lives as long as
 * the device. */
#ifndef SPVD_LAYER_SHAPES_H
#define SPVD_LAYER_SHAPES_H

#include "resources.h"

#include <spvd/shim.h>

struct shape_binding {
    uint32_t first; /* among the set's descriptors */
    uint32_t immutable_samplers;
};

struct shape {
    struct spvd_binding *bindings; /* ascending, with set 0 */
    struct shape_binding *extras;  /* one for each */
    uint32_t binding_count;
    struct descriptor_counts counts;
    bool opaque, updates_after_bind;
    /* A state block that passes every check, or 0 until shape_prepare() has succeeded. */
    _Atomic uint64_t blank;
};

/* One VkDescriptorSetLayout, with what its shape leaves out because shaders cannot tell. */
struct set_layout {
    struct shape *shape;
    uint64_t key; /* a hash that identically defined ones share */
    size_t sampler_count;
    struct immutable_sampler {
        struct resource stand_in; /* it rests on the sampler, and so hears of its end */
        uint32_t at;              /* among the set's descriptors */
    } samplers[];
};

bool shape_prepare(struct device *device, struct shape *shape);

/* The position of the first binding whose number is at least that. */
uint32_t shape_find(const struct shape *shape, uint32_t number);

/* The state that a descriptor of that binding starts in. */
uint32_t shape_first_state(const struct shape *shape, uint32_t position);

/* The states of a new set. NULL on failure. */
struct spvd_set *shape_create_states(const struct shape *shape, uint32_t variable_count);

#endif
