/* Misses: one job for identical requests. A job has two stages, each with workers of its own, so
 * that the passes never wait for the validator. At both, processes take turns. */
#ifndef SPVD_DAEMON_JOBS_H
#define SPVD_DAEMON_JOBS_H

#include "daemon/pool.h"
#include "daemon/results.h"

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
               struct results *results, const struct jobs_events *events);
/* May keep the frame by moving it out. */
void jobs_submit(struct jobs *jobs, struct client *client, const struct spvd_message *request,
                 struct spvd_buffer *frame, const struct spvd_hash *key);
/* Whenever a worker or the store may have become free. */
void jobs_start_some(struct jobs *jobs);
/* Ends all jobs, or those that nobody waits for, without blaming them. */
void jobs_cancel(struct jobs *jobs, bool spares_awaited);

#endif
