#include "pins.h"

#include <stdlib.h>

struct destruction *destruction_copy(const struct destruction *given)
{
    struct destruction *copy = malloc(sizeof(*copy));
    if (copy)
        *copy = *given;
    return copy;
}

void destructions_run(struct destruction *list, VkDevice device)
{
    for (struct destruction *next; list; list = next) {
        next = list->next;
        list->run(device, list->handle, list->has_allocator ? &list->allocator : NULL);
        free(list);
    }
}

void *object_pin(struct state *state, enum object_kind kind, uint64_t handle)
{
    pthread_mutex_lock(&state->lock);
    struct object *object = FIND(state, kind, handle);
    if (object)
        object->pins++;
    pthread_mutex_unlock(&state->lock);
    return object;
}

void object_unpin(struct state *state, struct object *object)
{
    pthread_mutex_lock(&state->lock);
    struct destruction *due = --object->pins == 0 ? object->destruction : NULL;
    if (due)
        object->destruction = NULL;
    pthread_mutex_unlock(&state->lock);
    destructions_run(due, state->gpu->handle);
}

/* Without memory for the copy the object is leaked, which is the lesser harm. So is one of several
 * equal objects that a driver has given one handle. */
bool object_put_off(struct state *state, enum object_kind kind, const struct destruction *given)
{
    pthread_mutex_lock(&state->lock);
    struct object *object = FIND(state, kind, given->handle);
    const bool is_pinned = object && object->pins > 0;
    if (is_pinned && !object->destruction)
        object->destruction = destruction_copy(given);
    pthread_mutex_unlock(&state->lock);
    return is_pinned;
}
