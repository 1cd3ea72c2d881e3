#include "late_destruction.h"

/* The list is newest first, and a view has to go before its image. */
static struct destruction *reversed(struct destruction *list)
{
    struct destruction *first = NULL;
    for (struct destruction *next; list; list = next) {
        next = list->next;
        list->next = first;
        first = list;
    }
    return first;
}

bool run_due_destructions(struct state *state, bool all)
{
    if (!state->proofs.put_off)
        return false;
    pthread_mutex_lock(&state->lock);
    struct destruction *due = all || state->proofs.broken_count == 0
                                  ? atomic_exchange(&state->proofs.put_off, NULL)
                                  : NULL;
    pthread_mutex_unlock(&state->lock);
    destructions_run(reversed(due), state->gpu->handle);
    return due;
}

void resource_destroy(struct state *state, enum object_kind kind, const struct destruction *given)
{
    run_due_destructions(state, false);
    pthread_mutex_lock(&state->lock);
    state->proofs.has_lost_needed = false;
    state_forget_locked(state, kind, given->handle);
    struct destruction *later = state->proofs.has_lost_needed && state->proofs.broken_count > 0
                                    ? destruction_copy(given)
                                    : NULL;
    if (later)
        later->next = atomic_exchange(&state->proofs.put_off, later);
    pthread_mutex_unlock(&state->lock);
    if (!later)
        given->run(state->gpu->handle, given->handle,
                   given->has_allocator ? &given->allocator : NULL);
}
