#include "reliances.h"

bool reliances_break(struct state *state, struct reliances *list, uint32_t binding, uint32_t index)
{
    bool is_needed = false;
    for (struct reliance *each = LIST_FIRST(list); each; each = LIST_NEXT(each, link)) {
        for (size_t i = 0; i < each->premise_count; i++) {
            const struct spvd_premise *premise = &each->premises[i];
            if (premise->binding != binding || index < premise->first || index > premise->last)
                continue;
            is_needed = true;
            if (each->broken)
                break;
            each->broken = premise;
            each->broken_index = index;
            state->proofs.broken_count++;
        }
    }
    return is_needed;
}

void reliances_orphan(struct reliances *list)
{
    for (struct reliance *each; (each = LIST_FIRST(list));) {
        LIST_REMOVE(each, link);
        each->states = NULL;
    }
}

bool reliance_still_holds(const struct reliance *reliance)
{
    for (size_t i = 0; i < reliance->premise_count; i++)
        if (!spvd_premise_holds(&reliance->premises[i], reliance->states))
            return false;
    return true;
}

void reliance_end(struct state *state, struct reliance *reliance)
{
    if (reliance->states)
        LIST_REMOVE(reliance, link);
    state->proofs.broken_count -= reliance->broken != NULL;
    reliance->states = NULL;
    reliance->broken = NULL;
}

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
