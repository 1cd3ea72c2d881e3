/* The cache as the event loop sees it: lookups at once, everything else in batches on a thread.
 * Whatever happens to the file, the daemon serves on. */
#ifndef SPVD_DAEMON_STORE_H
#define SPVD_DAEMON_STORE_H

#include <sys/queue.h>
#include <uv.h>

#include "common/index.h"
#include "config/config.h"
#include "daemon/touches.h"

struct store_task {
    TAILQ_ENTRY(store_task) link;
    /* On the thread, after the tasks before it. Returns what cache.h's functions do. */
    int (*run)(struct store_task *task, struct spvd_cache *cache);
    /* On the loop, once it is committed or has failed. It frees the task. */
    void (*done)(struct store_task *task);
    uint64_t batch; /* how many had begun when it was queued */
    int result;
    char *problem; /* the message for a failure, or NULL */
};

struct store_batch {
    TAILQ_HEAD(, store_task) tasks;
    struct touches touches;
    bool trims;
};

struct store;

struct store_events {
    void (*batch_ended)(struct store *store);
    /* For a result that somebody has yet to fetch. The callee may move it out. */
    void (*not_stored)(struct store *store, const struct spvd_hash *key,
                       struct spvd_buffer *result);
    /* Results are stored again, after some were not. */
    void (*recovered)(struct store *store);
};

/* The entry's request lies in frame. Its result and its programs are those of the other two. */
struct store_entry {
    struct spvd_cache_entry entry;
    struct spvd_buffer frame, result, programs;
    bool is_unfetched;
};

struct store {
    const struct config *config;
    const struct store_events *events;
    struct spvd_cache *reader; /* the loop's, or NULL */
    struct spvd_cache *writer; /* the thread's, or NULL; it only reads unless is_writable */
    bool is_writable;
    bool is_ruined;
    bool awaits_copy;      /* the file was replaced, and is not yet open again */
    bool has_lost_results; /* since the file was last sound */
    uint64_t opened_ms;
    struct spvd_error problem; /* why nothing is being stored, or empty */
    uint64_t damaged, not_stored, set_aside;
    uint64_t earlier_evictions; /* by writers that are closed */

    struct spvd_buffer found;
    struct index unwritten; /* results that are not yet committed */
    size_t unwritten_bytes;

    struct store_batch next, running;
    uint64_t batches; /* begun so far */
    bool is_running;
    bool is_due;
    uv_timer_t timer;
    uv_work_t work;
    /* The thread's account of the running batch: */
    bool wrote;
    int failure;
    struct spvd_error failure_text;
};

void store_open(struct store *store, uv_loop_t *loop, const struct config *config,
                const struct store_events *events);
/* After the loop has run out. */
void store_close(struct store *store);

/* No bytes if it is not there. They last until store_end_find(). */
struct spvd_bytes store_find(struct store *store, const struct spvd_hash *key);
void store_end_find(struct store *store);

/* Takes the buffers. A last use of 0 is now. */
void store_put(struct store *store, struct store_entry given);
/* The program has used the entry, perhaps without a hit. */
void store_touch(struct store *store, const char *program, const struct spvd_hash *key,
                 uint32_t hits);
void store_count(struct store *store, const char *program, uint32_t hits, uint32_t misses);
/* The task is done later, never inside this call. */
void store_run(struct store *store, struct store_task *task);
/* False if it has begun. Otherwise it never runs, and is the caller's again. */
bool store_withdraw(struct store *store, struct store_task *task);
/* Both only while the thread is at rest, as it is for a task's done(). */
int store_erase(struct store *store, struct spvd_error *problem);
uint64_t store_evictions(const struct store *store);
/* Begins to write what has gathered. */
void store_flush(struct store *store);
/* Whether results come faster than the disk takes them. */
bool store_is_behind(const struct store *store);

#endif
