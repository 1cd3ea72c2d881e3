/* Descriptor set layouts. The interface of one is what shaders can tell of it. Equal layouts share
 * an interface, which lives as long as the device. */
#ifndef SPVD_LAYER_STATE_SET_LAYOUTS_H
#define SPVD_LAYER_STATE_SET_LAYOUTS_H

#include "resources.h"

#include <spvd/shim.h>

struct interface_binding {
    uint32_t first; /* among the set's descriptors */
    uint32_t immutable_samplers;
    struct spvd_heap_path path; /* in a mapped set */
};

struct set_interface {
    struct spvd_binding *bindings;    /* ascending, with set 0 */
    struct interface_binding *extras; /* one for each */
    uint32_t binding_count;
    struct descriptor_counts counts;
    bool updates_after_bind;
    bool
        is_for_buffers; /* of descriptor buffers. Unless it is pushed, one of the next two holds. */
    bool is_mapped;     /* shaders find its descriptors in the catalogue */
    bool opaque;        /* nothing is known of them */
    /* A state block that passes every check, or 0 until interface_prepare() has succeeded. That of
     * a mapped set is the catalogue, which does so without a heap. */
    _Atomic uint64_t unchecked_states;
};

/* One VkDescriptorSetLayout, with what its interface leaves out because shaders cannot tell. */
struct set_layout {
    struct object object;
    struct set_interface *interface;
    uint64_t key; /* a hash that identically defined ones share */
    size_t sampler_count;
    struct immutable_sampler {
        struct resource stand_in; /* it rests on the sampler, and so dies with it */
        uint32_t at;              /* among the set's descriptors */
    } samplers[];
};

/* False if memory ran out. */
bool set_layout_add(struct state *state, VkDescriptorSetLayout handle,
                    const VkDescriptorSetLayoutCreateInfo *info);

bool interface_prepare(struct state *state, struct set_interface *interface);

/* The position of the first binding whose number is at least that. */
uint32_t interface_find(const struct set_interface *interface, uint32_t number);

/* Of a set with at least one binding. */
uint32_t interface_count_descriptors(const struct set_interface *interface,
                                     uint32_t variable_count);

/* The state that a descriptor of that binding starts in. */
uint32_t interface_first_state(const struct set_interface *interface, uint32_t position);

/* The states of a new set. NULL on failure. */
struct spvd_set *interface_create_states(const struct set_interface *interface,
                                         uint32_t variable_count);

#endif
