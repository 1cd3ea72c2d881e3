/* The worker processes: started on demand, killed at their deadline, and let go when idle. */
#ifndef SPVD_DAEMON_POOL_H
#define SPVD_DAEMON_POOL_H

#include "daemon/jobs.h"

/* Each lane keeps as many workers busy as the settings say. */
enum lane {
    LANE_PASSES,
    LANE_VALIDATION, /* that somebody waits for */
    LANE_BACKGROUND, /* validation that nobody waits for, at a lower priority */
    LANES,
};

struct pool {
    struct server *server;
    struct link workers; /* the last to have finished comes last */
    size_t count;
    size_t busy_counts[LANES];
};

void pool_init(struct pool *pool, struct server *server);
bool pool_has_room(const struct pool *pool, enum lane lane);
size_t pool_busy_count(const struct pool *pool);
/* Runs the job's stage, whose end is told in one of the ways that jobs.h lists. Returns a status.
 */
int pool_run(struct pool *pool, struct job *job, enum lane lane, struct spvd_error *error);
/* Moves a validating worker to the background. False if that lane is full. */
bool pool_demote(struct worker *worker);
/* Kills the job's worker, if it has one. The job stays. */
void pool_cancel(struct job *job);
/* Kills every worker. None may have a job. */
void pool_dismiss_all(struct pool *pool);

#endif
