#include "sets.h"

#include "common/macros.h"
#include "views.h"

#include <stdlib.h>

struct descriptor *set_descriptor(struct set *set, uint32_t binding, uint32_t index)
{
    if (spvd_set_read(set->states, binding, index) == SPVD_STATE_OUT_OF_RANGE)
        return NULL;
    return &set->descriptors[set->interface->extras[interface_find(set->interface, binding)].first +
                             index];
}

bool set_meets(struct set *set, const struct set_needs *needs)
{
    if (set_has_met(set, needs))
        return true;
    if (set->is_untracked || !set_needs_hold(needs, set->states))
        return false;
    set->was_relied_on = true;
    atomic_store_explicit(&set->met_needs[1], set->met_needs[0], memory_order_relaxed);
    atomic_store_explicit(&set->met_needs[0], needs->hash, memory_order_relaxed);
    return true;
}

void set_forget_proofs(struct set *set)
{
    for (size_t i = 0; i < ARRAY_LEN(set->met_needs); i++)
        atomic_store_explicit(&set->met_needs[i], 0, memory_order_relaxed);
    set->pool->state->proofs.change_count += set->was_relied_on;
}

static void link_new_reliances(struct state *state)
{
    for (struct reliance_log *log; (log = reliance_logs_close_one(state));) {
        for (struct reliance *each; (each = reliance_log_next(log, &log->linked));) {
            struct set *set = set_find(state, each->set, each->set_serial);
            if (set)
                LIST_INSERT_HEAD(&set->reliances, each, link);
        }
    }
}

static bool lose_resource(const struct use *use)
{
    struct set *set = CONTAINER_OF(use->owner, struct set, owner);
    const struct set_interface *interface = set->interface;
    size_t at =
        (size_t)((const char *)use - (const char *)set->descriptors) / sizeof(struct descriptor);
    if (set->stacks && set->pool->state->ending.destroyed && !set->stacks[at].resource.destroyed)
        set->stacks[at].resource = set->pool->state->ending;
    uint32_t position = interface->binding_count - 1;
    while (interface->extras[position].first > at)
        position--;
    const uint32_t binding = interface->bindings[position].binding;
    const uint32_t index = (uint32_t)at - interface->extras[position].first;
    spvd_set_write(set->states, binding, index, SPVD_STATE_DESTROYED);
    set_forget_proofs(set);
    if (set->was_relied_on)
        link_new_reliances(set->pool->state);
    return reliances_break(set->pool->state, &set->reliances, binding, index);
}

static void see_built(const struct use *use)
{
    const struct set *set = CONTAINER_OF(use->owner, struct set, owner);
    const struct block *table = set->side_tables[TABLE_OF_LACKED_TRAITS];
    const struct descriptor *descriptor = CONTAINER_OF(use, struct descriptor, resource);
    if (table)
        side_table_write(TABLE_OF_LACKED_TRAITS, table->bytes,
                         set->interface->binding_count + (uint32_t)(descriptor - set->descriptors),
                         &(struct side_entry){ .lacked_traits = use->resource->lacked_traits });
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
        side_tables_write(
            set->side_tables, set->interface->binding_count + layout->samplers[i].at,
            &(struct side_entry){ .lacked_traits = traits_lacked_by(NULL, use->resource) });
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
    set_forget_proofs(set);
    reliances_orphan(&set->reliances);
    LIST_REMOVE(set, link);
    heap_free(&set->pool->state->inputs, set->block);
    for (int i = 0; i < SIDE_TABLES; i++)
        heap_free(&set->pool->state->inputs, set->side_tables[i]);
    spvd_set_destroy(set->states);
    free(set->stacks);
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
    set->owner = (struct descriptor_owner){ lose_resource, see_built };
    set->pool = pool;
    set->interface = layout->interface;
    set->states = states;
    set->descriptor_count = count;
    set->stacks = settings.shows_stacks ? calloc(count, sizeof(*set->stacks)) : NULL;
    set->block = pool->host_only ? NULL : heap_alloc(&state->inputs, spvd_set_size(states));
    if (set->block) {
        spvd_set_attach(states, set->block->bytes);
        set->address = set->block->address;
        /* A last binding without descriptors has an entry all the same. */
        side_tables_create(state, set->side_tables,
                           (size_t)set->interface->binding_count + count + 1);
    }
    pthread_mutex_lock(&state->lock);
    set->serial = ++state->set_serial;
    use_immutable_samplers(set, layout);
    LIST_INSERT_HEAD(&pool->sets, set, link);
    pthread_mutex_unlock(&state->lock);
    state_add(state, set, KEY(handle));
}

/* Commands that were recorded earlier keep reading its block. */
void set_lose_track(struct set *set)
{
    if (!set || set->is_untracked)
        return;
    set->is_untracked = true;
    set_forget_proofs(set);
    set->address = 0;
    for (uint32_t i = 0; i < set->descriptor_count; i++) {
        use_point_at(&set->descriptors[i].resource, NULL);
        use_point_at(&set->descriptors[i].sampler, NULL);
    }
    for (uint32_t i = 0; i < set->interface->binding_count; i++)
        for (uint32_t index = 0; spvd_set_write(set->states, set->interface->bindings[i].binding,
                                                index, SPVD_STATE_UNLIMITED) == SPVD_OK;)
            index++;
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
