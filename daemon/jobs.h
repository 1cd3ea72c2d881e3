/* Misses: one job for identical requests, and processes take turns for the workers. */
#ifndef SPVD_DAEMON_JOBS_H
#define SPVD_DAEMON_JOBS_H

#include "daemon/clients.h"
#include "daemon/index.h"

struct job {
    struct spvd_hash key;
    struct spvd_buffer frame;
    struct spvd_bytes parameters, module; /* in the frame */
    struct link waiters;
    bool is_running;
    struct spvd_buffer product; /* the result without a verdict, once the passes are done */
};

struct jobs {
    struct server *server;
    struct index index;
    struct link turns; /* the peers that wait for a job to start */
    size_t count;
    size_t bytes;
};

void jobs_init(struct jobs *jobs, struct server *server);
/* May keep the frame by moving it out. */
void jobs_submit(struct jobs *jobs, struct client *client, const struct spvd_message *request,
                 struct spvd_buffer *frame, const struct spvd_hash *key);
/* Whenever a worker or the store may have become free. */
void jobs_start_some(struct jobs *jobs);

/* The ways that a running job ends. Each frees it. */
void jobs_succeed(struct jobs *jobs, struct job *job, uint32_t flags, const char *warning);
void jobs_fail(struct jobs *jobs, struct job *job, int status, const char *reason);
/* how finishes a sentence, as "took over 10 s" does. */
void jobs_lose_worker(struct jobs *jobs, struct job *job, int status, const char *how);

#endif
