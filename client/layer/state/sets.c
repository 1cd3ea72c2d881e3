#include "sets.h"

#include "client/run/settings.h"
#include "common/macros.h"
#include "shadowing.h"

#include <string.h>

size_t side_table_size(enum side_table which, const struct set_interface *interface,
                       uint32_t descriptor_count)
{
    return ((size_t)interface->binding_count + descriptor_count) *
           (which == TABLE_OF_PLACES ? sizeof(uint64_t) : sizeof(struct spvd_shadow_view));
}

void side_table_write(enum side_table which, void *table, const struct set_interface *interface,
                      uint32_t at, const struct resource *resource, uint64_t place, uint32_t state)
{
    if (which == TABLE_OF_PLACES)
        ((uint64_t *)table)[interface->binding_count + at] = place;
    else
        ((struct spvd_shadow_view *)table)[interface->binding_count + at] =
            shadow_view_of(resource, place, state);
}

/* A last binding without descriptors has an entry all the same. */
static void add_side_table(struct set *set, enum side_table which)
{
    const size_t size = side_table_size(which, set->interface, set->descriptor_count + 1);
    if ((set->side_tables[which] = heap_alloc(&set->pool->state->inputs, size)))
        memset(set->side_tables[which]->bytes, 0, size);
}

struct descriptor *set_descriptor(struct set *set, uint32_t binding, uint32_t index)
{
    if (spvd_set_read(set->states, binding, index) == SPVD_STATE_OUT_OF_RANGE)
        return NULL;
    return &set->descriptors[set->interface->extras[interface_find(set->interface, binding)].first +
                             index];
}

static void lose_resource(const struct use *use)
{
    const struct set *set = CONTAINER_OF(use->owner, struct set, owner);
    const struct set_interface *interface = set->interface;
    size_t at =
        (size_t)((const char *)use - (const char *)set->descriptors) / sizeof(struct descriptor);
    uint32_t position = interface->binding_count - 1;
    while (interface->extras[position].first > at)
        position--;
    spvd_set_write(set->states, interface->bindings[position].binding,
                   (uint32_t)at - interface->extras[position].first, SPVD_STATE_DESTROYED);
}

static void use_immutable_samplers(struct set *set, const struct set_layout *layout)
{
    for (size_t i = 0; i < layout->sampler_count; i++) {
        const struct resource *stand_in = &layout->samplers[i].stand_in;
        if (layout->samplers[i].at >= set->descriptor_count ||
            !(stand_in->dead || stand_in->parent.resource))
            continue;
        struct use *use = &set->descriptors[layout->samplers[i].at].sampler;
        use->owner = &set->owner;
        use_point_at(use, stand_in->parent.resource);
        if (stand_in->dead)
            lose_resource(use);
    }
}

static void finish_set(void *object)
{
    struct set *set = object;
    for (uint32_t i = 0; i < set->descriptor_count; i++) {
        use_point_at(&set->descriptors[i].resource, NULL);
        use_point_at(&set->descriptors[i].sampler, NULL);
    }
    LIST_REMOVE(set, link);
    heap_free(&set->pool->state->inputs, set->block);
    for (int i = 0; i < SIDE_TABLES; i++)
        heap_free(&set->pool->state->inputs, set->side_tables[i]);
    spvd_set_destroy(set->states);
}

void set_add(struct set_pool *pool, VkDescriptorSet handle, const struct set_layout *layout,
             uint32_t variable_count)
{
    struct state *state = pool->state;
    if (!layout || layout->interface->binding_count == 0 || FIND(state, OBJECT_SET, handle))
        return;
    struct spvd_set *states = interface_create_states(layout->interface, variable_count);
    uint32_t count = interface_count_descriptors(layout->interface, variable_count);
    uint64_t size = sizeof(struct set) + (uint64_t)count * sizeof(struct descriptor);
    struct set *set =
        states && size == (size_t)size ? object_new(OBJECT_SET, (size_t)size, finish_set) : NULL;
    if (!set) {
        spvd_set_destroy(states);
        return;
    }
    set->owner.lose = lose_resource;
    set->pool = pool;
    set->interface = layout->interface;
    set->states = states;
    set->descriptor_count = count;
    set->block = pool->host_only ? NULL : heap_alloc(&state->inputs, spvd_set_size(states));
    if (set->block) {
        spvd_set_attach(states, set->block->bytes);
        set->address = set->block->address;
    }
    if (set->block && (settings.finds_races || settings.finds_hazards))
        add_side_table(set, TABLE_OF_PLACES);
    if (set->block && state->written.table)
        add_side_table(set, TABLE_OF_SHADOW_VIEWS);
    pthread_mutex_lock(&state->lock);
    set->serial = ++state->set_serial;
    use_immutable_samplers(set, layout);
    LIST_INSERT_HEAD(&pool->sets, set, link);
    pthread_mutex_unlock(&state->lock);
    state_add(state, set, KEY(handle));
}

void set_pool_reset(void *pool)
{
    const struct set_pool *own = pool;
    while (own && !LIST_EMPTY(&own->sets))
        state_forget_locked(own->state, OBJECT_SET, LIST_FIRST(&own->sets)->object.handle);
}

void set_pool_add(struct state *state, VkDescriptorPool handle, bool host_only)
{
    struct set_pool *pool = object_new(OBJECT_SET_POOL, sizeof(*pool), set_pool_reset);
    if (pool) {
        pool->state = state;
        pool->host_only = host_only;
    }
    state_add(state, pool, KEY(handle));
}
