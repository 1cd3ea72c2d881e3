#include "resources.h"

#include "client/layer/core/hash.h"
#include "common/macros.h"
#include "identities.h"

#include <string.h>

uint64_t resource_identity(struct resource *resource)
{
    if (!resource)
        return 0;
    const struct object *object = &resource->object;
    if (!resource->identity) {
        uint64_t likeness = object->name
                                ? hash_bytes(object->name, strlen(object->name), object->kind)
                                : hash_bytes(&resource->size, sizeof(resource->size), object->kind);
        resource->identity = identity_acquire(&resource->state->identity_pools, likeness);
    }
    return resource->identity ? resource->identity->value : object->handle;
}

void use_point_at(struct use *use, struct resource *resource)
{
    if (use->resource == resource)
        return;
    if (use->resource)
        LIST_REMOVE(use, link);
    use->resource = resource;
    if (resource)
        LIST_INSERT_HEAD(&resource->users, use, link);
}

/* Returns whether a proved command needs it. */
static bool mark_dead(struct resource *resource)
{
    /* What dies with its memory or its image tells of that one's life. A plane has no state. */
    if (!resource->dead && resource->state)
        resource->object.lifetime = resource->state->ending;
    resource->dead = true;
    if (resource->addressable)
        ranges_remove(&resource->state->ranges, &resource->live);
    else if (resource->object.kind == OBJECT_ACCELERATION_STRUCTURE)
        ranges_remove(&resource->state->structures, &resource->live);
    if (resource->shadow.number)
        written_mark_whole(&resource->state->written, resource->shadow);
    if (resource->plane_number)
        resource->is_needed |= mark_dead(resource - resource->plane_number);
    for (struct use *use; (use = LIST_FIRST(&resource->users));) {
        use_point_at(use, NULL);
        resource->is_needed |= use->owner ? use->owner->lose(use)
                                          : mark_dead(CONTAINER_OF(use, struct resource, parent));
    }
    return resource->is_needed;
}

static void keep_what_it_rests_on(struct resource *resource)
{
    resource->is_needed = resource->state->proofs.has_lost_needed = true;
    for (uint32_t i = 0; i <= resource->plane_count; i++)
        if (resource[i].parent.resource)
            keep_what_it_rests_on(resource[i].parent.resource);
}

static void finish(void *object)
{
    struct resource *resource = object;
    resource->state->ending =
        (struct lifetime){ resource->object.lifetime.created, stack_capture() };
    if (mark_dead(resource))
        keep_what_it_rests_on(resource);
    resource->state->ending = (struct lifetime){ 0 };
    for (uint32_t i = 0; i <= resource->plane_count; i++)
        use_point_at(&resource[i].parent, NULL);
    identity_release(resource->identity);
    written_remove(&resource->state->written, resource->shadow);
    if (resource->object.kind == OBJECT_MEMORY)
        claims_finish(&resource->details.claims);
    if (resource->object.kind == OBJECT_ACCELERATION_STRUCTURE)
        heap_free(&resource->state->build_digests, resource->details.structure.digests);
    if (resource->writable_bytes)
        resource->state->places.writable_bytes -= resource->writable_bytes;
}

void resource_take_model(struct resource *resource, const struct resource *model)
{
    resource->size = model->size;
    resource->place = model->place;
    resource->writable_bytes = model->writable_bytes;
    resource->details = model->details;
    resource->is_followed = model->is_followed;
    resource->takes_stores = model->takes_stores;
    resource->is_for_shaders = model->is_for_shaders;
    resource->lacked_traits = model->lacked_traits;
    resource->view_type = model->view_type;
    resource->aliases_array = model->aliases_array;
    resource->takes_several_descriptors = model->takes_several_descriptors;
    resource->format = model->format;
    resource->addressable = model->addressable;
    resource->has_lent_address = model->has_lent_address;
    resource->plane_count = model->plane_count;
}

struct resource *resource_add(struct state *state, uint64_t handle, const struct resource *model)
{
    struct resource *resource =
        object_new(model->object.kind, (1U + model->plane_count) * sizeof(*resource), finish);
    if (resource) {
        resource->state = state;
        resource->object.lifetime.created = stack_capture();
        resource_take_model(resource, model);
        state->places.writable_bytes += model->writable_bytes;
    }
    return state_add(state, resource, handle);
}

/* Which part of it the next memory that is bound belongs to. */
static struct resource *next_plane(struct resource *resource)
{
    for (uint8_t i = 1; i <= resource->plane_count; i++) {
        if (!resource[i].plane_number) {
            resource[i].plane_number = i;
            return &resource[i];
        }
    }
    return resource;
}

void resource_set_parent(struct resource *resource, struct resource *parent)
{
    if (!resource)
        return;
    struct state *state = resource->state;
    struct spvd_range range = { .size = resource->size };
    if (resource->addressable || resource->has_lent_address)
        resource->address = gpu_buffer_address(state->gpu, (VkBuffer)resource->object.handle);
    pthread_mutex_lock(&state->lock);
    if (resource->addressable)
        resource->place = range.address = resource->address;
    use_point_at(&next_plane(resource)->parent, parent);
    ranges_add(&state->ranges, &resource->live, &resource->object, range);
    pthread_mutex_unlock(&state->lock);
}
