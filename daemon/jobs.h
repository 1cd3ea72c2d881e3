/* Misses: one job for identical requests. A job has two stages, each with workers of its own, so
 * that the passes never wait for the validator. At both, processes take turns. */
#ifndef SPVD_DAEMON_JOBS_H
#define SPVD_DAEMON_JOBS_H

#include "daemon/clients.h"
#include "daemon/index.h"

struct worker;

struct job {
    struct spvd_hash key;
    struct spvd_buffer frame;
    struct spvd_bytes parameters, module; /* in the frame */
    struct link in_all, in_backlog;
    struct link waiters;
    enum stage stage;
    struct worker *worker; /* NULL unless it is running */
    bool is_strict;
    struct spvd_buffer product; /* the result without a verdict, once the passes are done */
    size_t held_bytes;          /* what it counts towards its stage's limit */
    bool was_delivered;         /* before its verdict */
    uint64_t waited_ms;         /* by the last who was given it so */
};

struct jobs {
    struct server *server;
    struct index index;
    struct link all;
    struct link turns[STAGES]; /* the peers that wait for a stage to start */
    struct link backlog;       /* validations that have not begun, and that nobody waits for */
    size_t count;
    size_t bytes[STAGES];
    uv_timer_t patience_timer;
};

void jobs_init(struct jobs *jobs, struct server *server);
/* May keep the frame by moving it out. */
void jobs_submit(struct jobs *jobs, struct client *client, const struct spvd_message *request,
                 struct spvd_buffer *frame, const struct spvd_hash *key);
/* Whenever a worker or the store may have become free. */
void jobs_start_some(struct jobs *jobs);
/* Both end jobs without blaming them: all, or those that nobody waits for. */
void jobs_cancel_all(struct jobs *jobs);
void jobs_cancel_unawaited(struct jobs *jobs);

/* The passes have made the job's product, and its worker is free. */
void jobs_validate(struct jobs *jobs, struct job *job);
/* Gives the product to all who wait for it, while the validator goes on. */
void jobs_stop_waiting(struct jobs *jobs, struct job *job, uint64_t waited_ms);

/* The ways that a job ends once its worker is free. Each frees it. */
void jobs_succeed(struct jobs *jobs, struct job *job, uint32_t flags, const char *warning);
void jobs_fail(struct jobs *jobs, struct job *job, int status, const char *reason);
/* The passes made invalid code of a valid module. */
void jobs_reject(struct jobs *jobs, struct job *job, const char *reason);
/* how finishes a sentence, as "took over 10 s" does. */
void jobs_lose_worker(struct jobs *jobs, struct job *job, int status, const char *how);

#endif
