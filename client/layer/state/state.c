#include "state.h"

#include "identities.h"

#include <stdlib.h>

void state_init(struct state *state, const struct gpu *gpu)
{
    *state = (struct state){
        .gpu = gpu,
        .interfaces = TABLE_INIT,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .identity_pools = TABLE_INIT,
        .any_sampler.most = VK_LOD_CLAMP_NONE,
    };
    heap_init(&state->inputs, gpu, HEAP_INPUT);
    heap_init(&state->build_digests, gpu, HEAP_INPUT);
    for (size_t kind = 0; kind < OBJECT_KINDS; kind++)
        table_init(&state->objects[kind]);
}

void state_forget_all(struct state *state)
{
    for (size_t kind = 0; kind < OBJECT_KINDS; kind++)
        table_finish(&state->objects[kind], object_release);
}

void state_finish(struct state *state)
{
    table_finish(&state->interfaces, free);
    identity_pools_finish(&state->identity_pools);
    ranges_finish(&state->ranges);
    ranges_finish(&state->structures);
    heap_finish(&state->build_digests);
    heap_finish(&state->inputs);
}

void *state_add(struct state *state, void *object, uint64_t handle)
{
    struct object *own = object;
    if (!own)
        return NULL;
    own->handle = handle;
    void *kept = table_add(&state->objects[own->kind], handle, own);
    if (kept != own) {
        pthread_mutex_lock(&state->lock);
        object_release(own);
        pthread_mutex_unlock(&state->lock);
    }
    return kept;
}

void state_forget_locked(struct state *state, enum object_kind kind, uint64_t handle)
{
    object_release(table_take(&state->objects[kind], handle));
}

void state_forget(struct state *state, enum object_kind kind, uint64_t handle)
{
    pthread_mutex_lock(&state->lock);
    state_forget_locked(state, kind, handle);
    pthread_mutex_unlock(&state->lock);
}
