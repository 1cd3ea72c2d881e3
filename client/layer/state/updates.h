/* Reads the descriptors out of a write or a template, for a set or for a push. */
#ifndef SPVD_LAYER_STATE_UPDATES_H
#define SPVD_LAYER_STATE_UPDATES_H

#include "sets.h"

struct update_template {
    struct object object;
    VkPipelineBindPoint bind_point;
    uint32_t entry_count;
    VkDescriptorUpdateTemplateEntry entries[];
};

struct content {
    uint32_t state;
    struct resource *resource, *sampler;
    uint64_t place;
    const void *data; /* what the program gave for a write; it need not be aligned */
    size_t data_size;
    bool has_immutable_sampler;
    struct lifetime lifetime; /* of what it names, or named until that was destroyed */
};

struct update_target {
    struct state *state;
    const struct set_interface *interface;
    struct spvd_set *states;
    /* Called for each descriptor after its state is written; at is its index in the set. */
    void (*keep)(void *owner, uint32_t at, const struct content *content);
    void *owner;
};

/* False if the set is not known. Updating it needs the state's lock. */
bool update_target_of_set(struct state *state, VkDescriptorSet handle,
                          struct update_target *target);

void apply_copy(const struct update_target *target, const VkCopyDescriptorSet *copy);
void apply_write(const struct update_target *target, const VkWriteDescriptorSet *write);
void apply_template(const struct update_target *target, const struct update_template *template,
                    const void *data);

#endif
