/* Misses: one job for identical requests. A job has two stages, each with workers of its own, so
 * that the passes never wait for the validator. At both, processes take turns, and jobs that
 * nobody waits for come last. */
#ifndef SPVD_DAEMON_JOBS_H
#define SPVD_DAEMON_JOBS_H

#include "daemon/backlog.h"
#include "daemon/pool.h"
#include "daemon/results.h"
#include "daemon/watches.h"

/* Of the jobs at each stage. */
#define MAX_STAGE_BYTES ((size_t)256 << 20)
#define NO_MEMORY "the daemon is out of memory"

struct job {
    struct spvd_hash key;
    struct spvd_buffer frame; /* in which the task's request lies */
    struct task task;
    TAILQ_ENTRY(job) in_all;
    struct backlog_item in_backlog;
    TAILQ_HEAD(, waiter) waiters;
    struct watches watches;
    pid_t pid;                   /* of the first to ask */
    struct spvd_buffer programs; /* a list of all who have asked */
    uint64_t used_us;            /* for its entry; 0 is when it is stored */
    enum stage stage;
    size_t held_bytes;   /* what it counts towards its stage's limit */
    bool is_unfetched;   /* somebody was told that it is pending, and will ask again */
    bool was_delivered;  /* before its verdict */
    uint64_t waited_ms;  /* by the last who was given it so */
    uint64_t product_ms; /* when the passes were done */
};

struct jobs;

struct jobs_events {
    void (*ended)(struct jobs *jobs);
    /* A new worker loaded another SPIRV-Tools than the daemon did, as it does after an upgrade. */
    void (*identity_changed)(struct jobs *jobs, struct spvd_hash identity);
};

struct jobs {
    struct results *results;
    const struct jobs_events *events;
    struct pool pool;
    struct index index;
    TAILQ_HEAD(, job) all;
    struct backlog backlogs[STAGES];
    TAILQ_HEAD(turns, queue) turns[STAGES]; /* the peers that wait for a stage to start */
    size_t count;
    size_t bytes[STAGES];
    uv_timer_t patience_timer;
    size_t waiter_count;
    uint64_t waited_ns, counted_ns; /* with any waiter, up to that moment */
};

void jobs_init(struct jobs *jobs, uv_loop_t *loop, const struct config *config,
               struct results *results, const struct jobs_events *events,
               const struct pool_events *pool_events);
/* Whenever a worker or the store may have become free. */
void jobs_start_some(struct jobs *jobs);
/* Both end jobs without blaming them. The second ends only those that nobody waits for, and with a
 * program only those that no other has asked for. */
void jobs_cancel_all(struct jobs *jobs);
void jobs_cancel_unawaited(struct jobs *jobs, const char *program);

/* The time so far in which somebody was waiting for a job. */
uint64_t jobs_waited_ms(const struct jobs *jobs);

/* ---- For admission.c ---- */

/* Moves the frame out. NULL if memory ran out. One of the next two must follow. */
struct job *jobs_create(struct jobs *jobs, const struct ask *ask, struct spvd_buffer *frame);
/* The reply, which will have these flags, waits for the job. False if memory ran out. */
bool jobs_wait(struct jobs *jobs, struct job *job, const struct ask *ask, uint32_t flags);
/* It runs with nobody waiting, and its outcome is kept for whoever asks again. */
void jobs_leave_pending(struct jobs *jobs, struct job *job);

/* ---- For outcomes.c ---- */

/* Moves a job that has its product on to the validator. */
void jobs_validate(struct jobs *jobs, struct job *job);
/* Gives the product to all who wait for it, while the validator goes on. */
void jobs_stop_waiting(struct jobs *jobs, struct job *job, uint64_t waited_ms);
void jobs_deliver(struct jobs *jobs, struct job *job, struct spvd_bytes result);
/* Answers with the failure, and frees the job. */
void jobs_fail(struct jobs *jobs, struct job *job, int status, const char *reason);
void jobs_free(struct jobs *jobs, struct job *job);

#endif
