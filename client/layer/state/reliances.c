#include "reliances.h"

#include <stdlib.h>

_Static_assert(SPVD_MAX_SETS <= RELIANCES_PER_CHUNK, "one more chunk is room for any command");

void reliance_log_init(struct reliance_log *log)
{
    *log = (struct reliance_log){ .lock = PTHREAD_MUTEX_INITIALIZER };
}

void reliance_log_free(struct reliance_log *log)
{
    for (struct reliance_chunk *chunk = log->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
}

/* The chunks after the end are all empty, so a new one may go in front of them. */
static bool add_chunk(struct reliance_log *log)
{
    struct reliance_chunk **place = log->end.chunk ? &log->end.chunk->next : &log->chunks;
    struct reliance_chunk *chunk = malloc(sizeof(*chunk));
    if (!chunk)
        return false;
    chunk->next = *place;
    *place = chunk;
    log->capacity += RELIANCES_PER_CHUNK;
    return true;
}

bool reliance_log_open(struct state *state, struct reliance_log *log)
{
    if (log->capacity - log->end.count < SPVD_MAX_SETS && !add_chunk(log))
        return false;
    if (log->end.count == 0)
        log->changes_before = state->proofs.change_count;
    if (!log->is_open)
        LIST_INSERT_HEAD(&state->proofs.open_logs, log, link);
    log->is_open = true;
    return true;
}

static void close_log(struct reliance_log *log)
{
    pthread_mutex_lock(&log->lock);
    log->is_open = false;
    pthread_mutex_unlock(&log->lock);
    LIST_REMOVE(log, link);
}

struct reliance_log *reliance_logs_close_one(struct state *state)
{
    struct reliance_log *log = LIST_FIRST(&state->proofs.open_logs);
    if (log)
        close_log(log);
    return log;
}

static void unlink_from_set(struct reliance *reliance)
{
    if (reliance->link.le_prev)
        LIST_REMOVE(reliance, link);
    reliance->link.le_prev = NULL;
}

void reliance_log_clear(struct state *state, struct reliance_log *log)
{
    if (log->is_open)
        close_log(log);
    for (struct reliance_cursor cursor = { 0 }; cursor.count < log->linked.count;) {
        struct reliance *reliance = reliance_log_step(log, &cursor);
        unlink_from_set(reliance);
        state->proofs.broken_count -= reliance->broken != NULL;
    }
    log->end = log->linked = (struct reliance_cursor){ 0 };
}

bool reliances_break(struct state *state, struct reliances *list, uint32_t binding, uint32_t index)
{
    bool is_needed = false;
    for (struct reliance *each = LIST_FIRST(list); each; each = LIST_NEXT(each, link)) {
        for (uint32_t i = 0; i < each->needs->count; i++) {
            const struct spvd_premise *premise = &each->needs->premises[i].premise;
            if (premise->binding != binding || index < premise->first || index > premise->last)
                continue;
            is_needed = true;
            if (each->broken)
                break;
            each->broken = &each->needs->premises[i];
            each->broken_index = index;
            state->proofs.broken_count++;
        }
    }
    return is_needed;
}

void reliances_orphan(struct reliances *list)
{
    while (!LIST_EMPTY(list))
        unlink_from_set(LIST_FIRST(list));
}

bool set_needs_hold(const struct set_needs *needs, const struct spvd_set *states)
{
    for (uint32_t i = 0; i < needs->count; i++)
        if (!spvd_premise_holds(&needs->premises[i].premise, states))
            return false;
    return true;
}
