/* Misses: one job for identical requests. A job has two stages, each with workers of its own, so
 * that the passes never wait for the validator. At both, processes take turns. */
#ifndef SPVD_DAEMON_JOBS_H
#define SPVD_DAEMON_JOBS_H

#include "daemon/pool.h"
#include "daemon/results.h"

#define NO_MEMORY "the daemon is out of memory"

struct job {
    struct spvd_hash key;
    struct spvd_buffer frame; /* in which the task's request lies */
    struct task task;
    TAILQ_ENTRY(job) in_all, in_backlog;
    TAILQ_HEAD(, waiter) waiters;
    enum stage stage;
    size_t held_bytes; /* what it counts towards its stage's limit */
    bool is_in_backlog;
    bool was_delivered; /* before its verdict */
    uint64_t waited_ms; /* by the last who was given it so */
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
    TAILQ_HEAD(, job) backlog; /* validations that have not begun, and that nobody waits for */
    TAILQ_HEAD(turns, queue) turns[STAGES]; /* the peers that wait for a stage to start */
    size_t count;
    size_t bytes[STAGES];
    uv_timer_t patience_timer;
};

void jobs_init(struct jobs *jobs, uv_loop_t *loop, const struct config *config,
               struct results *results, const struct jobs_events *events,
               const struct pool_events *pool_events);
/* May keep the frame by moving it out. */
void jobs_submit(struct jobs *jobs, struct client *client, const struct spvd_message *request,
                 struct spvd_buffer *frame, const struct spvd_hash *key);
/* Whenever a worker or the store may have become free. */
void jobs_start_some(struct jobs *jobs);
/* Ends all jobs, or those that nobody waits for, without blaming them. */
void jobs_cancel(struct jobs *jobs, bool spares_awaited);

/* ---- For outcomes.c ---- */

/* Moves a job that has its product on to the validator. */
void jobs_validate(struct jobs *jobs, struct job *job);
/* Gives the product to all who wait for it, while the validator goes on. */
void jobs_stop_waiting(struct jobs *jobs, struct job *job, uint64_t waited_ms);
/* With the result, or else with the failure. */
void jobs_answer(struct jobs *jobs, struct job *job, struct spvd_bytes result, int status,
                 const char *reason);
/* Answers with the failure, and frees the job. */
void jobs_fail(struct jobs *jobs, struct job *job, int status, const char *reason);
void jobs_free(struct jobs *jobs, struct job *job);

#endif
