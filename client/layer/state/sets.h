/* Descriptor sets. A change goes straight to the block that shaders read, so it costs the same
 * before a set is bound as after, and a submission costs nothing. */
#ifndef SPVD_LAYER_STATE_SETS_H
#define SPVD_LAYER_STATE_SETS_H

#include "resources.h"
#include "set_layouts.h"

struct descriptor {
    struct use resource, sampler;
    uint64_t place;
};

/* Beside a set's states. Each has an entry for every 8 bytes of those. */
enum side_table { TABLE_OF_PLACES, TABLE_OF_SHADOW_VIEWS, SIDE_TABLES };

struct set_pool {
    struct object object;
    LIST_HEAD(, set) sets;
    struct state *state;
    bool host_only;
};

struct set {
    struct object object;
    /* A bind reads only these three, so they lie together. */
    uint64_t serial;  /* tells it from a later set with the same handle */
    uint64_t address; /* of its block, or 0 if shaders cannot see it */
    const struct set_interface *interface;

    struct descriptor_owner owner;
    LIST_ENTRY(set) link;
    struct set_pool *pool;
    struct spvd_set *states;
    struct block *block;
    struct block *side_tables[SIDE_TABLES]; /* NULL unless a check reads it */
    uint32_t descriptor_count;
    struct descriptor descriptors[];
};

/* A pool or a set that finds no memory stays unknown, and passes every check. */
void set_pool_add(struct state *state, VkDescriptorPool handle, bool host_only);
void set_add(struct set_pool *pool, VkDescriptorSet handle, const struct set_layout *layout,
             uint32_t variable_count);

size_t side_table_size(enum side_table which, const struct set_interface *interface,
                       uint32_t descriptor_count);
/* For the descriptor at that index of its set. resource may be NULL. */
void side_table_write(enum side_table which, void *table, const struct set_interface *interface,
                      uint32_t at, const struct resource *resource, uint64_t place, uint32_t state);

/* These need the state's lock. */
void set_pool_reset(void *pool);
struct descriptor *set_descriptor(struct set *set, uint32_t binding, uint32_t index);

#endif
