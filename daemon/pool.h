/* The worker processes: started on demand, killed at their deadline, and let go when idle. */
#ifndef SPVD_DAEMON_POOL_H
#define SPVD_DAEMON_POOL_H

#include "daemon/jobs.h"

struct pool {
    struct server *server;
    struct link workers; /* the last to have finished comes last */
    size_t count;
    size_t busy_count;
};

void pool_init(struct pool *pool, struct server *server);
bool pool_has_room(const struct pool *pool);
/* On success the job later ends in one of the ways that jobs.h lists. Returns a status. */
int pool_run(struct pool *pool, struct job *job, struct spvd_error *error);
/* Kills every worker, and fails their jobs without blaming them. */
void pool_dismiss_all(struct pool *pool);

#endif
