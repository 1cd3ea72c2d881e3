/* What proved commands need of descriptor sets, from their recording until their work has ended.
 *
 * Nearly always nothing happens to those sets meanwhile. So a recording only appends to a log of
 * its own, and a reliance is linked to its set when some set first loses a resource. */
#ifndef SPVD_LAYER_STATE_RELIANCES_H
#define SPVD_LAYER_STATE_RELIANCES_H

#include "state.h"

#include <spvd/proofs.h>

struct stage_premise {
    struct spvd_premise premise;
    const struct shader *shader; /* the fully checked one */
    uint32_t model;              /* its ExecutionModel */
};

/* The premises of a pipeline's proofs in one set. Commands with the same proofs share it. */
struct set_needs {
    uint64_t hash; /* of what the premises ask for; never 0 */
    uint64_t pipeline;
    const struct set_interface *interface;
    uint32_t set_index, count;
    struct stage_premise premises[];
};

/* Of one command on one set, and of the commands after it that need the same. */
struct reliance {
    const struct set_needs *needs;
    VkDescriptorSet set;
    uint64_t set_serial;
    const char *name;
    const struct label *label;
    const struct stack *recorded;
    uint32_t number; /* among the command buffer's actions */
    /* These need the state's lock. */
    uint32_t broken_index;
    const struct stage_premise *broken; /* by a destruction; or NULL */
    LIST_ENTRY(reliance) link;          /* zeros unless it is linked to its set */
};
LIST_HEAD(reliances, reliance);

enum { RELIANCES_PER_CHUNK = 64 };

struct reliance_chunk {
    struct reliance_chunk *next;
    struct reliance entries[RELIANCES_PER_CHUNK];
};

struct reliance_cursor {
    struct reliance_chunk *chunk; /* that holds the last one passed; NULL at the start */
    uint32_t count;               /* of those passed */
};

/* The reliances of one recording, oldest first. While it is open the recording thread may append
 * under the log's lock alone. All else needs the state's lock. */
struct reliance_log {
    pthread_mutex_t lock;
    bool is_open;
    LIST_ENTRY(reliance_log) link; /* among the state's open ones */
    struct reliance_chunk *chunks; /* kept for the next command buffer */
    size_t capacity;
    struct reliance_cursor end, linked;
    uint64_t changes_before; /* the state's change_count at its first reliance */
};

void reliance_log_init(struct reliance_log *log);
void reliance_log_free(struct reliance_log *log);

static inline bool reliance_log_has_room(const struct reliance_log *log, uint32_t count)
{
    return log->is_open && log->capacity - log->end.count >= count;
}

/* Steps over the next one, which must have room. */
static inline struct reliance *reliance_log_step(const struct reliance_log *log,
                                                 struct reliance_cursor *cursor)
{
    const uint32_t at = cursor->count++ % RELIANCES_PER_CHUNK;
    if (at == 0)
        cursor->chunk = cursor->chunk ? cursor->chunk->next : log->chunks;
    return &cursor->chunk->entries[at];
}

/* NULL at the end. */
static inline struct reliance *reliance_log_next(const struct reliance_log *log,
                                                 struct reliance_cursor *cursor)
{
    return cursor->count < log->end.count ? reliance_log_step(log, cursor) : NULL;
}

/* These need the state's lock. */

/* It then has room for one command's reliances. False if memory ran out. */
bool reliance_log_open(struct state *state, struct reliance_log *log);
/* Closes and returns one of those that are open, or NULL. */
struct reliance_log *reliance_logs_close_one(struct state *state);
/* Ends and drops its reliances. Their entries stay readable until it is opened again. */
void reliance_log_clear(struct state *state, struct reliance_log *log);

/* A descriptor of their set has lost its resource. Returns whether any of them needs that. */
bool reliances_break(struct state *state, struct reliances *list, uint32_t binding, uint32_t index);
/* Their set is going. */
void reliances_orphan(struct reliances *list);

bool set_needs_hold(const struct set_needs *needs, const struct spvd_set *states);

#endif
