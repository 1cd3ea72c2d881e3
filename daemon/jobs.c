#include "daemon/jobs.h"

#include <stdlib.h>

#include "common/clock.h"
#include "common/error.h"
#include "daemon/log.h"
#include "ipc/request.h"
#include "ipc/result.h"

/* At each stage. Beyond the first, a process is refused a job unless it stays within the second. */
#define MAX_STAGE_BYTES ((size_t)256 << 20)
#define MODEST_PEER_BYTES ((size_t)512 << 10)
/* For a client that does not say how long it can wait for the validator. */
#define DEFAULT_PATIENCE_MS 1000

struct waiter {
    struct ticket ticket;
    struct jobs *jobs;
    struct job *job;
    struct queue *queue; /* NULL while the job runs */
    TAILQ_ENTRY(waiter) in_job, in_queue;
    uint32_t flags; /* for its reply */
    uint64_t asked_ms, patience_ms;
};

static void on_patience_over(uv_timer_t *timer);

static size_t request_bytes(const struct job *job)
{
    return job->task.parameters.size + job->task.module.size;
}

static void enter_stage(struct jobs *jobs, struct job *job, enum stage stage)
{
    jobs->bytes[job->stage] -= job->held_bytes;
    job->stage = stage;
    job->held_bytes = request_bytes(job) + job->task.product.size;
    jobs->bytes[stage] += job->held_bytes;
}

static void leave_backlog(struct jobs *jobs, struct job *job)
{
    if (job->is_in_backlog)
        TAILQ_REMOVE(&jobs->backlog, job, in_backlog);
    job->is_in_backlog = false;
}

void jobs_free(struct jobs *jobs, struct job *job)
{
    index_remove(&jobs->index, &job->key);
    TAILQ_REMOVE(&jobs->all, job, in_all);
    leave_backlog(jobs, job);
    jobs->count--;
    jobs->bytes[job->stage] -= job->held_bytes;
    spvd_buffer_free(&job->frame);
    spvd_buffer_free(&job->task.product);
    free(job);
    jobs->events->ended(jobs);
}

/* ---- Waiting ---- */

static void join_queue(struct waiter *waiter)
{
    const enum stage stage = waiter->job->stage;
    struct queue *queue = &waiter->ticket.client->peer->queues[stage];
    if (TAILQ_EMPTY(&queue->waiters))
        TAILQ_INSERT_TAIL(&waiter->jobs->turns[stage], queue, turn);
    TAILQ_INSERT_TAIL(&queue->waiters, waiter, in_queue);
    queue->bytes += request_bytes(waiter->job);
    waiter->queue = queue;
}

static void leave_queue(struct waiter *waiter)
{
    struct queue *queue = waiter->queue;
    if (!queue)
        return;
    waiter->queue = NULL;
    queue->bytes -= request_bytes(waiter->job);
    TAILQ_REMOVE(&queue->waiters, waiter, in_queue);
    if (TAILQ_EMPTY(&queue->waiters))
        TAILQ_REMOVE(&waiter->jobs->turns[waiter->job->stage], queue, turn);
}

static bool is_probe(const struct job *job)
{
    const struct spvd_bytes module = job->task.module;
    return module.size == strlen(SPVD_PROBE) && memcmp(module.data, SPVD_PROBE, module.size) == 0;
}

void jobs_answer(struct jobs *jobs, struct job *job, struct spvd_bytes result, int status,
                 const char *reason)
{
    for (struct waiter *waiter = TAILQ_FIRST(&job->waiters), *next; waiter; waiter = next) {
        next = TAILQ_NEXT(waiter, in_job);
        leave_queue(waiter);
        jobs->results->counters.errors += status < 0 && !is_probe(job);
        if (status < 0)
            ticket_fail(&waiter->ticket, status, reason);
        else
            results_deliver(jobs->results, &waiter->ticket, &job->key, result, waiter->flags);
        free(waiter);
    }
    TAILQ_INIT(&job->waiters);
}

void jobs_fail(struct jobs *jobs, struct job *job, int status, const char *reason)
{
    jobs_answer(jobs, job, (struct spvd_bytes){ 0 }, status, reason);
    jobs_free(jobs, job);
}

/* A validation that nobody waits for must not hold a worker that somebody does wait for. */
static void put_in_background(struct jobs *jobs, struct job *job)
{
    if (job->task.worker && pool_demote(job->task.worker))
        return;
    pool_cancel(&job->task);
    leave_backlog(jobs, job);
    TAILQ_INSERT_TAIL(&jobs->backlog, job, in_backlog);
    job->is_in_backlog = true;
}

/* A job that has begun goes on: its result is as good for the next to ask. */
static void on_abandoned(struct ticket *ticket)
{
    struct waiter *waiter = CONTAINER_OF(ticket, struct waiter, ticket);
    struct jobs *jobs = waiter->jobs;
    struct job *job = waiter->job;
    leave_queue(waiter);
    TAILQ_REMOVE(&job->waiters, waiter, in_job);
    free(waiter);
    if (!TAILQ_EMPTY(&job->waiters))
        return;
    if (job->stage == STAGE_VALIDATION) {
        put_in_background(jobs, job);
        jobs_start_some(jobs);
    } else if (!job->task.worker) {
        jobs_free(jobs, job);
    }
}

/* ---- Delivering before the verdict ---- */

/* Such a result stays out of the hot map, from which it could not be taken back. */
static void deliver_early(struct jobs *jobs, struct job *job, const char *warning)
{
    struct spvd_buffer result = { 0 };
    job->was_delivered = true;
    const bool fits = spvd_buffer_append(&result, job->task.product.data, job->task.product.size) &&
                      spvd_result_add_verdict(&result, 0, warning);
    jobs_answer(jobs, job, spvd_buffer_bytes(&result), fits ? SPVD_OK : SPVD_ERROR_LIMIT,
                NO_MEMORY);
    spvd_buffer_free(&result);
}

void jobs_stop_waiting(struct jobs *jobs, struct job *job, uint64_t waited_ms)
{
    if (TAILQ_EMPTY(&job->waiters))
        return;
    struct spvd_error warning;
    spvd_error_format(&warning, "not validated yet: the validator took over %g s",
                      (double)waited_ms / 1000);
    job->waited_ms = waited_ms;
    deliver_early(jobs, job, warning.message);
    put_in_background(jobs, job);
}

/* Stops waiting for the verdict if any waiter's patience is over, and else looks again by then. */
static void watch_patience(struct jobs *jobs, struct job *job)
{
    if (job->stage != STAGE_VALIDATION || job->task.is_strict)
        return;
    if (job->was_delivered) {
        jobs_stop_waiting(jobs, job, job->waited_ms);
        return;
    }
    const uint64_t now_ms = spvd_now_ms();
    uv_timer_t *timer = &jobs->patience_timer;
    const struct waiter *waiter;
    TAILQ_FOREACH (waiter, &job->waiters, in_job) {
        const uint64_t end_ms = waiter->asked_ms + waiter->patience_ms;
        if (end_ms <= now_ms) {
            jobs_stop_waiting(jobs, job, waiter->patience_ms);
            return;
        }
        if (!uv_is_active((uv_handle_t *)timer) || uv_timer_get_due_in(timer) > end_ms - now_ms)
            uv_timer_start(timer, on_patience_over, end_ms - now_ms, 0);
    }
}

static void on_patience_over(uv_timer_t *timer)
{
    struct jobs *jobs = CONTAINER_OF(timer, struct jobs, patience_timer);
    struct job *job;
    TAILQ_FOREACH (job, &jobs->all, in_all)
        watch_patience(jobs, job);
    jobs_start_some(jobs);
}

/* ---- Starting ---- */

static struct job *create_job(struct jobs *jobs, const struct spvd_message *request,
                              struct spvd_buffer *frame, const struct spvd_hash *key)
{
    struct job *job = malloc(sizeof(*job));
    if (!job)
        return NULL;
    *job = (struct job){ .key = *key,
                         .task = { .parameters = request->parameters, .module = request->body } };
    if (!index_add(&jobs->index, &job->key)) {
        free(job);
        return NULL;
    }
    job->frame = *frame;
    *frame = (struct spvd_buffer){ 0 };
    TAILQ_INIT(&job->waiters);
    TAILQ_INSERT_TAIL(&jobs->all, job, in_all);
    jobs->count++;
    enter_stage(jobs, job, STAGE_PASSES);
    return job;
}

static bool has_room(const struct jobs *jobs, const struct peer *peer, size_t bytes)
{
    return jobs->bytes[STAGE_PASSES] + bytes <= MAX_STAGE_BYTES ||
           peer->queues[STAGE_PASSES].bytes + bytes <= MODEST_PEER_BYTES;
}

void jobs_submit(struct jobs *jobs, struct client *client, const struct spvd_message *request,
                 struct spvd_buffer *frame, const struct spvd_hash *key)
{
    struct spvd_hash *found = index_find(&jobs->index, key);
    if (request->body.size > SPVD_MAX_CODE_SIZE) {
        results_refuse(jobs->results, client, request, SPVD_ERROR_LIMIT,
                       "the module is beyond the limit of 64 MiB");
        return;
    }
    if (!found && !has_room(jobs, client->peer, frame->size)) {
        results_refuse(jobs->results, client, request, SPVD_ERROR_LIMIT,
                       "the daemon has 256 MiB of modules waiting; ask again later");
        return;
    }
    struct waiter *waiter = calloc(1, sizeof(*waiter));
    struct job *job = found ? CONTAINER_OF(found, struct job, key) : NULL;
    if (!waiter || (!job && !(job = create_job(jobs, request, frame, key)))) {
        free(waiter);
        results_refuse(jobs->results, client, request, SPVD_ERROR_LIMIT, NO_MEMORY);
        return;
    }

    struct counters *counters = &jobs->results->counters;
    ++*(found ? &counters->joined : &counters->misses);
    waiter->jobs = jobs;
    waiter->job = job;
    waiter->flags = found ? SPVD_RESULT_CACHED | SPVD_RESULT_JOINED : 0;
    waiter->asked_ms = spvd_now_ms();
    waiter->patience_ms = request->patience_ms ? request->patience_ms : DEFAULT_PATIENCE_MS;
    ticket_issue(&waiter->ticket, client, request);
    waiter->ticket.abandoned = on_abandoned;
    TAILQ_INSERT_TAIL(&job->waiters, waiter, in_job);
    if (!job->task.worker)
        join_queue(waiter);
    watch_patience(jobs, job);
    jobs_start_some(jobs);
}

static void start(struct jobs *jobs, struct job *job, enum lane lane)
{
    leave_backlog(jobs, job);
    struct waiter *waiter;
    TAILQ_FOREACH (waiter, &job->waiters, in_job)
        leave_queue(waiter);
    struct spvd_error error;
    if (pool_run(&jobs->pool, &job->task, lane, &error) == SPVD_OK) {
        jobs->results->counters.jobs += lane == LANE_PASSES;
        return;
    }
    log_line(LOG_ERR, "%s", error.message);
    if (job->stage == STAGE_VALIDATION && !job->task.is_strict) {
        spvd_error_format(&error, "not validated: %s", error.message);
        deliver_early(jobs, job, error.message);
    }
    jobs_fail(jobs, job, SPVD_ERROR_INTERNAL, error.message);
}

static bool may_start(const struct jobs *jobs, enum lane lane)
{
    return pool_has_room(&jobs->pool, lane) && !store_is_behind(&jobs->results->store);
}

static void start_in_turns(struct jobs *jobs, struct turns *turns, enum lane lane)
{
    for (struct queue *queue; (queue = TAILQ_FIRST(turns)) && may_start(jobs, lane);) {
        TAILQ_REMOVE(turns, queue, turn);
        TAILQ_INSERT_TAIL(turns, queue, turn);
        start(jobs, TAILQ_FIRST(&queue->waiters)->job, lane);
    }
}

void jobs_start_some(struct jobs *jobs)
{
    start_in_turns(jobs, &jobs->turns[STAGE_PASSES], LANE_PASSES);
    start_in_turns(jobs, &jobs->turns[STAGE_VALIDATION], LANE_VALIDATION);
    while (!TAILQ_EMPTY(&jobs->backlog) && may_start(jobs, LANE_BACKGROUND))
        start(jobs, TAILQ_FIRST(&jobs->backlog), LANE_BACKGROUND);
}

static bool is_strict(const struct job *job)
{
    struct spvd_buffer storage = { 0 };
    struct spvd_request request;
    const bool lenient =
        spvd_parameters_decode(job->task.parameters, &storage, &request, NULL) == 0 &&
        request.validation != SPVD_VALIDATE_STRICT;
    spvd_buffer_free(&storage);
    return !lenient;
}

void jobs_validate(struct jobs *jobs, struct job *job)
{
    static const char full[] = "not validated: 256 MiB of code is waiting for the validator";
    const bool is_full = jobs->bytes[STAGE_VALIDATION] > MAX_STAGE_BYTES;
    enter_stage(jobs, job, STAGE_VALIDATION);
    job->task.is_strict = is_strict(job);
    if (is_full) {
        if (!job->task.is_strict)
            deliver_early(jobs, job, full);
        jobs->results->store.not_stored++;
        jobs_fail(jobs, job, SPVD_ERROR_LIMIT, full);
    } else if (TAILQ_EMPTY(&job->waiters)) {
        put_in_background(jobs, job);
    } else {
        struct waiter *waiter;
        TAILQ_FOREACH (waiter, &job->waiters, in_job)
            join_queue(waiter);
        watch_patience(jobs, job);
    }
    jobs_start_some(jobs);
}

void jobs_cancel(struct jobs *jobs, bool spares_awaited)
{
    for (struct job *job = TAILQ_FIRST(&jobs->all), *next; job; job = next) {
        next = TAILQ_NEXT(job, in_all);
        if (spares_awaited && !TAILQ_EMPTY(&job->waiters))
            continue;
        pool_cancel(&job->task);
        jobs_fail(jobs, job, SPVD_ERROR_CONNECTION, "the daemon gave the job up");
    }
}

void jobs_init(struct jobs *jobs, uv_loop_t *loop, const struct config *config,
               struct results *results, const struct jobs_events *events,
               const struct pool_events *pool_events)
{
    *jobs = (struct jobs){ .results = results, .events = events };
    pool_init(&jobs->pool, loop, config, pool_events);
    TAILQ_INIT(&jobs->all);
    TAILQ_INIT(&jobs->backlog);
    for (size_t stage = 0; stage < STAGES; stage++)
        TAILQ_INIT(&jobs->turns[stage]);
    uv_timer_init(loop, &jobs->patience_timer);
    uv_unref((uv_handle_t *)&jobs->patience_timer);
}
