/* The worker processes: started on demand, killed at their deadline, and let go when idle. */
#ifndef SPVD_DAEMON_POOL_H
#define SPVD_DAEMON_POOL_H

#include "config/config.h"
#include "daemon/channel.h"

/* Each lane keeps as many workers busy as the settings say. */
enum lane {
    LANE_PASSES,
    LANE_VALIDATION, /* that somebody waits for */
    LANE_BACKGROUND, /* validation that nobody waits for, at a lower priority unless is_expected */
    LANES,
};

/* What a worker is given. */
struct task {
    struct spvd_bytes parameters, module;
    struct spvd_buffer product; /* the result without a verdict, once the passes are done */
    bool is_strict;        /* its validation ends at the time-out, and never goes on after it */
    bool is_expected;      /* somebody will ask for it, and may then have to wait */
    struct worker *worker; /* NULL unless it is running */
};

struct pool;

struct pool_events {
    /* The two ends of a task. how finishes a sentence, as "took over 10 s" does. */
    void (*replied)(struct pool *pool, struct task *task, const struct spvd_message *reply);
    void (*lost)(struct pool *pool, struct task *task, int status, const char *how);
    /* A validation has reached its time-out, and goes on. */
    void (*overdue)(struct pool *pool, struct task *task, uint64_t waited_ms);
    /* A lane may have room again. */
    void (*freed)(struct pool *pool);
    /* A new worker has said which build it is. */
    void (*greeted)(struct pool *pool, struct spvd_hash identity);
};

struct pool {
    uv_loop_t *loop;
    const struct config *config;
    const struct pool_events *events;
    TAILQ_HEAD(, worker) workers; /* the last to have finished comes first */
    size_t count;
    size_t busy_counts[LANES];
};

void pool_init(struct pool *pool, uv_loop_t *loop, const struct config *config,
               const struct pool_events *events);
bool pool_has_room(const struct pool *pool, enum lane lane);
size_t pool_busy_count(const struct pool *pool);
/* Returns a status. */
int pool_run(struct pool *pool, struct task *task, enum lane lane, struct spvd_error *error);
/* Moves a validating worker to the background. False if that lane is full. */
bool pool_demote(struct worker *worker);
/* Kills the task's worker, if it has one, and tells nobody. */
void pool_cancel(struct task *task);
/* Kills every worker. None may have a task. */
void pool_dismiss_all(struct pool *pool);

#endif
