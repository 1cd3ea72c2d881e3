#include "daemon/jobs.h"

#include <stdlib.h>

#include "common/clock.h"
#include "common/error.h"
#include "daemon/log.h"
#include "ipc/request.h"
#include "ipc/result.h"

/* The passes of jobs that nobody waits for pause while so much waits for the validator, which is
 * far slower. */
#define MAX_LEAD_BYTES (MAX_STAGE_BYTES / 8)
/* Each look at the patience of such jobs visits them all, so they share these moments. */
#define PATIENCE_STEP_MS 250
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
    bool needs_verdict; /* as a result is stored only then */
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
    job->held_bytes = sizeof(*job) + request_bytes(job) + job->task.product.size;
    jobs->bytes[stage] += job->held_bytes;
}

static void enter_backlog(struct jobs *jobs, struct job *job)
{
    backlog_add(&jobs->backlogs[job->stage], &job->in_backlog, job->pid, job->held_bytes);
}

static void leave_backlog(struct jobs *jobs, struct job *job)
{
    backlog_remove(&jobs->backlogs[job->stage], &job->in_backlog);
}

void jobs_free(struct jobs *jobs, struct job *job)
{
    index_remove(&jobs->index, &job->key);
    TAILQ_REMOVE(&jobs->all, job, in_all);
    leave_backlog(jobs, job);
    jobs->count--;
    jobs->bytes[job->stage] -= job->held_bytes;
    watches_end(&job->watches);
    spvd_buffer_free(&job->programs);
    spvd_buffer_free(&job->frame);
    spvd_buffer_free(&job->task.product);
    free(job);
    jobs->events->ended(jobs);
}

/* ---- Waiting ---- */

static uint64_t waited_ns(const struct jobs *jobs, uint64_t now_ns)
{
    return jobs->waited_ns + (jobs->waiter_count ? now_ns - jobs->counted_ns : 0);
}

uint64_t jobs_waited_ms(const struct jobs *jobs)
{
    return waited_ns(jobs, spvd_clock_ns(CLOCK_MONOTONIC)) / 1000000;
}

static void set_waiter_count(struct jobs *jobs, size_t count)
{
    const uint64_t now_ns = spvd_clock_ns(CLOCK_MONOTONIC);
    jobs->waited_ns = waited_ns(jobs, now_ns);
    jobs->counted_ns = now_ns;
    jobs->waiter_count = count;
}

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

static void free_waiter(struct waiter *waiter)
{
    leave_queue(waiter);
    TAILQ_REMOVE(&waiter->job->waiters, waiter, in_job);
    set_waiter_count(waiter->jobs, waiter->jobs->waiter_count - 1);
    free(waiter);
}

static void deliver(struct jobs *jobs, struct job *job, struct spvd_bytes result, bool is_final)
{
    for (struct waiter *waiter = TAILQ_FIRST(&job->waiters), *next; waiter; waiter = next) {
        next = TAILQ_NEXT(waiter, in_job);
        if (is_final || !waiter->needs_verdict) {
            results_deliver(jobs->results, &waiter->ticket, &job->key, result, waiter->flags);
            free_waiter(waiter);
        }
    }
}

void jobs_deliver(struct jobs *jobs, struct job *job, struct spvd_bytes result)
{
    deliver(jobs, job, result, true);
}

static void fail_waiters(struct job *job, int status, const char *reason)
{
    for (struct waiter *waiter = TAILQ_FIRST(&job->waiters), *next; waiter; waiter = next) {
        next = TAILQ_NEXT(waiter, in_job);
        ticket_fail(&waiter->ticket, status, reason);
        free_waiter(waiter);
    }
}

static void count_failure(struct jobs *jobs, const struct job *job, int status, const char *reason)
{
    uint64_t count = 0;
    const struct waiter *waiter;
    TAILQ_FOREACH (waiter, &job->waiters, in_job)
        count++;
    jobs->results->counters.errors += MAX(count, 1);
    struct spvd_bytes programs = spvd_buffer_bytes(&job->programs);
    if (programs.size == 0)
        log_failed_request("", &job->key, status, reason);
    for (struct spvd_program program; spvd_programs_next(&programs, &program);)
        log_failed_request(program.name, &job->key, status, reason);
}

void jobs_fail(struct jobs *jobs, struct job *job, int status, const char *reason)
{
    if (!spvd_module_is_probe(job->task.module))
        count_failure(jobs, job, status, reason);
    /* Or whoever asks again would only ever start it again. */
    if (job->is_unfetched && (status == SPVD_ERROR_LIMIT || status == SPVD_ERROR_INTERNAL))
        memo_add_passing_failure(&jobs->results->memo, &job->key, status, reason);
    else if (job->is_unfetched)
        memo_add_refusal(&jobs->results->memo, &job->key, status, reason);
    fail_waiters(job, status, reason);
    jobs_free(jobs, job);
}

/* A validation that nobody waits for must not hold a worker that somebody does wait for. */
static void put_in_background(struct jobs *jobs, struct job *job)
{
    if (job->task.worker && pool_demote(job->task.worker))
        return;
    pool_cancel(&job->task);
    enter_backlog(jobs, job);
}

/* The job goes on: its result is as good for the next to ask. */
static void on_abandoned(struct ticket *ticket)
{
    struct waiter *waiter = CONTAINER_OF(ticket, struct waiter, ticket);
    struct jobs *jobs = waiter->jobs;
    struct job *job = waiter->job;
    free_waiter(waiter);
    if (!TAILQ_EMPTY(&job->waiters))
        return;
    if (job->stage == STAGE_VALIDATION)
        put_in_background(jobs, job);
    else if (!job->task.worker &&
             (job->in_backlog.share ||
              backlog_has_room(&jobs->backlogs[STAGE_PASSES], job->pid, job->held_bytes)))
        enter_backlog(jobs, job);
    else if (!job->task.worker)
        jobs_fail(jobs, job, SPVD_ERROR_LIMIT, FULL_BACKLOG);
    jobs_start_some(jobs);
}

/* ---- Delivering before the verdict ---- */

/* Such a result stays out of the hot map, from which it could not be taken back. */
static void deliver_early(struct jobs *jobs, struct job *job, const char *warning)
{
    struct spvd_buffer result = { 0 };
    job->was_delivered = true;
    if (spvd_buffer_append(&result, job->task.product.data, job->task.product.size) &&
        spvd_result_add_verdict(&result, 0, warning))
        deliver(jobs, job, spvd_buffer_bytes(&result), false);
    else
        fail_waiters(job, SPVD_ERROR_LIMIT, NO_MEMORY);
    spvd_buffer_free(&result);
}

static bool has_impatient_waiter(const struct job *job)
{
    const struct waiter *waiter;
    TAILQ_FOREACH (waiter, &job->waiters, in_job)
        if (!waiter->needs_verdict)
            return true;
    return false;
}

void jobs_stop_waiting(struct jobs *jobs, struct job *job, uint64_t waited_ms)
{
    const bool is_awaited = has_impatient_waiter(job);
    if (!is_awaited && !job->is_unfetched)
        return;
    job->was_delivered = true;
    job->task.is_expected = false;
    job->waited_ms = waited_ms;
    watches_end(&job->watches);
    if (!is_awaited && job->task.worker)
        pool_demote(job->task.worker);
    if (!is_awaited)
        return;
    struct spvd_error warning;
    spvd_error_format(&warning, "not validated yet: the validator took over %g s",
                      (double)waited_ms / 1000);
    deliver_early(jobs, job, warning.message);
    put_in_background(jobs, job);
}

/* Returns whether that moment has come, and otherwise looks again by then. */
static bool has_come(struct jobs *jobs, uint64_t moment_ms)
{
    const uint64_t now_ms = spvd_now_ms();
    uv_timer_t *timer = &jobs->patience_timer;
    if (moment_ms > now_ms &&
        (!uv_is_active((uv_handle_t *)timer) || uv_timer_get_due_in(timer) > moment_ms - now_ms))
        uv_timer_start(timer, on_patience_over, moment_ms - now_ms, 0);
    return moment_ms <= now_ms;
}

/* Stops waiting for the verdict if anybody's patience is over. For one who will ask again, that
 * lasts as long as the validator's time-out. */
static void watch_patience(struct jobs *jobs, struct job *job)
{
    if (job->stage != STAGE_VALIDATION || job->task.is_strict)
        return;
    if (job->was_delivered) {
        jobs_stop_waiting(jobs, job, job->waited_ms);
        return;
    }
    const struct waiter *waiter;
    TAILQ_FOREACH (waiter, &job->waiters, in_job) {
        if (!waiter->needs_verdict && has_come(jobs, waiter->asked_ms + waiter->patience_ms)) {
            jobs_stop_waiting(jobs, job, waiter->patience_ms);
            return;
        }
    }
    const uint64_t timeout_ms = jobs->pool.config->validate_timeout_ms;
    const uint64_t steps = (job->product_ms + timeout_ms) / PATIENCE_STEP_MS + 1;
    if (job->is_unfetched && has_come(jobs, steps * PATIENCE_STEP_MS))
        jobs_stop_waiting(jobs, job, timeout_ms);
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

struct job *jobs_create(struct jobs *jobs, const struct ask *ask, struct spvd_buffer *frame)
{
    struct job *job = malloc(sizeof(*job));
    if (!job)
        return NULL;
    *job = (struct job){
        .key = ask->key,
        .task = { .parameters = ask->message->parameters, .module = ask->message->body },
        .pid = ask->client->peer->pid,
        .used_us = ask->message->used_us,
    };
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

bool jobs_wait(struct jobs *jobs, struct job *job, const struct ask *ask, uint32_t flags)
{
    const struct spvd_message *request = ask->message;
    struct waiter *waiter = malloc(sizeof(*waiter));
    if (!waiter)
        return false;
    *waiter = (struct waiter){
        .jobs = jobs,
        .job = job,
        .flags = flags,
        .asked_ms = spvd_now_ms(),
        .patience_ms = request->patience_ms ? request->patience_ms : DEFAULT_PATIENCE_MS,
        .needs_verdict =
            request->type == SPVD_MESSAGE_INSTRUMENT && request->flags & SPVD_ASK_RESTORE,
    };
    ticket_issue(&waiter->ticket, ask->client, request);
    waiter->ticket.abandoned = on_abandoned;
    TAILQ_INSERT_TAIL(&job->waiters, waiter, in_job);
    set_waiter_count(jobs, jobs->waiter_count + 1);
    if (!job->task.worker)
        join_queue(waiter);
    watch_patience(jobs, job);
    return true;
}

void jobs_leave_pending(struct jobs *jobs, struct job *job)
{
    job->is_unfetched = job->task.is_expected = true;
    if (!job->task.worker && job->stage == STAGE_PASSES && TAILQ_EMPTY(&job->waiters))
        enter_backlog(jobs, job);
    watch_patience(jobs, job);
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

static void start_from_backlog(struct jobs *jobs, struct backlog *backlog, enum lane lane)
{
    for (struct backlog_item *item; may_start(jobs, lane) && (item = backlog_take(backlog));)
        start(jobs, CONTAINER_OF(item, struct job, in_backlog), lane);
}

void jobs_start_some(struct jobs *jobs)
{
    start_in_turns(jobs, &jobs->turns[STAGE_PASSES], LANE_PASSES);
    start_in_turns(jobs, &jobs->turns[STAGE_VALIDATION], LANE_VALIDATION);
    if (jobs->bytes[STAGE_VALIDATION] < MAX_LEAD_BYTES)
        start_from_backlog(jobs, &jobs->backlogs[STAGE_PASSES], LANE_PASSES);
    start_from_backlog(jobs, &jobs->backlogs[STAGE_VALIDATION], LANE_BACKGROUND);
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
    job->product_ms = spvd_now_ms();
    if (is_full) {
        if (!job->task.is_strict)
            deliver_early(jobs, job, full);
        jobs->results->store.not_stored++;
        jobs_fail(jobs, job, SPVD_ERROR_LIMIT, full);
    } else if (TAILQ_EMPTY(&job->waiters)) {
        put_in_background(jobs, job);
        watch_patience(jobs, job);
    } else {
        struct waiter *waiter;
        TAILQ_FOREACH (waiter, &job->waiters, in_job)
            join_queue(waiter);
        watch_patience(jobs, job);
    }
    jobs_start_some(jobs);
}

static void cancel(struct jobs *jobs, struct job *job)
{
    pool_cancel(&job->task);
    fail_waiters(job, SPVD_ERROR_CONNECTION, "the daemon gave the job up");
    jobs_free(jobs, job);
}

void jobs_cancel_all(struct jobs *jobs)
{
    for (struct job *job = TAILQ_FIRST(&jobs->all), *next; job; job = next) {
        next = TAILQ_NEXT(job, in_all);
        cancel(jobs, job);
    }
}

void jobs_cancel_unawaited(struct jobs *jobs, const char *program)
{
    for (struct job *job = TAILQ_FIRST(&jobs->all), *next; job; job = next) {
        next = TAILQ_NEXT(job, in_all);
        const bool is_chosen = !program || (job->programs.size == strlen(program) + 1 &&
                                            strcmp((const char *)job->programs.data, program) == 0);
        if (is_chosen && TAILQ_EMPTY(&job->waiters))
            cancel(jobs, job);
    }
}

void jobs_init(struct jobs *jobs, uv_loop_t *loop, const struct config *config,
               struct results *results, const struct jobs_events *events,
               const struct pool_events *pool_events)
{
    *jobs = (struct jobs){ .results = results, .events = events };
    pool_init(&jobs->pool, loop, config, pool_events);
    TAILQ_INIT(&jobs->all);
    for (size_t stage = 0; stage < STAGES; stage++) {
        backlog_init(&jobs->backlogs[stage]);
        TAILQ_INIT(&jobs->turns[stage]);
    }
    uv_timer_init(loop, &jobs->patience_timer);
    uv_unref((uv_handle_t *)&jobs->patience_timer);
}
