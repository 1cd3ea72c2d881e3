/* Descriptor sets. A change goes straight to the block that shaders read, so it costs the same
 * before a set is bound as after, and a submission costs nothing. */
#ifndef SPVD_LAYER_STATE_SETS_H
#define SPVD_LAYER_STATE_SETS_H

#include "reliances.h"
#include "set_layouts.h"
#include "side_entries.h"

struct descriptor {
    struct use resource, sampler;
    uint64_t place;
};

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

    /* The hashes of needs that it has been seen to meet, since a descriptor last changed. */
    _Atomic uint64_t met_needs[2];

    bool is_untracked;
    bool was_relied_on;
    struct descriptor_owner owner;
    struct reliances reliances;

    LIST_ENTRY(set) link;
    struct set_pool *pool;
    struct spvd_set *states;
    struct block *block;
    struct block *side_tables[SIDE_TABLES]; /* NULL unless a check reads it */
    struct descriptor_stacks *stacks;       /* one for each descriptor under --stacks, or NULL */
    uint32_t descriptor_count;
    struct descriptor descriptors[];
};

/* A pool or a set that finds no memory stays unknown, and passes every check. */
void set_pool_add(struct state *state, VkDescriptorPool handle, bool host_only);
void set_add(struct set_pool *pool, VkDescriptorSet handle, const struct set_layout *layout,
             uint32_t variable_count);

/* NULL if the one with that serial has gone. */
static inline struct set *set_find(struct state *state, VkDescriptorSet handle, uint64_t serial)
{
    struct set *set = FIND(state, OBJECT_SET, handle);
    return set && set->serial == serial ? set : NULL;
}

/* Whether set_meets() has said so since the set last changed. */
static inline bool set_has_met(struct set *set, const struct set_needs *needs)
{
    return set->met_needs[0] == needs->hash || set->met_needs[1] == needs->hash;
}

/* These need the state's lock. */
bool set_meets(struct set *set, const struct set_needs *needs);
/* Call it whenever one of its descriptors changes. */
void set_forget_proofs(struct set *set);
void set_pool_reset(void *pool);
/* From now on it passes every check, and is counted where it is used. Takes NULL. */
void set_lose_track(struct set *set);
struct descriptor *set_descriptor(struct set *set, uint32_t binding, uint32_t index);

#endif
