#include "daemon/jobs.h"

#include <stdlib.h>

#include "common/clock.h"
#include "common/error.h"
#include "daemon/log.h"
#include "daemon/server.h"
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
    struct link in_job, in_queue;
    uint32_t flags; /* for its reply */
    uint64_t asked_ms, patience_ms;
};

static void on_patience_over(uv_timer_t *timer);

void jobs_init(struct jobs *jobs, struct server *server)
{
    *jobs = (struct jobs){ .server = server };
    list_init(&jobs->all);
    list_init(&jobs->backlog);
    for (size_t stage = 0; stage < STAGES; stage++)
        list_init(&jobs->turns[stage]);
    uv_timer_init(&server->loop, &jobs->patience_timer);
    uv_unref((uv_handle_t *)&jobs->patience_timer);
}

static size_t request_bytes(const struct job *job)
{
    return job->parameters.size + job->module.size;
}

static void enter_stage(struct jobs *jobs, struct job *job, enum stage stage)
{
    jobs->bytes[job->stage] -= job->held_bytes;
    job->stage = stage;
    job->held_bytes = request_bytes(job) + job->product.size;
    jobs->bytes[stage] += job->held_bytes;
}

static void free_job(struct jobs *jobs, struct job *job)
{
    index_remove(&jobs->index, &job->key);
    list_remove(&job->in_all);
    list_remove(&job->in_backlog);
    jobs->count--;
    jobs->bytes[job->stage] -= job->held_bytes;
    spvd_buffer_free(&job->frame);
    spvd_buffer_free(&job->product);
    free(job);
    server_check_idle(jobs->server);
}

/* ---- Waiting ---- */

static void join_queue(struct waiter *waiter)
{
    const enum stage stage = waiter->job->stage;
    struct queue *queue = &waiter->ticket.client->peer->queues[stage];
    if (list_is_empty(&queue->waiters))
        list_append(&waiter->jobs->turns[stage], &queue->turn);
    list_append(&queue->waiters, &waiter->in_queue);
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
    list_remove(&waiter->in_queue);
    if (list_is_empty(&queue->waiters))
        list_remove(&queue->turn);
}

/* The caller answers it and frees it. NULL once nobody waits. */
static struct waiter *take_waiter(struct job *job)
{
    struct link *link = list_take(&job->waiters);
    if (!link)
        return NULL;
    struct waiter *waiter = OWNER_OF(link, struct waiter, in_job);
    leave_queue(waiter);
    return waiter;
}

static void answer_waiters(struct job *job, struct spvd_bytes result)
{
    for (struct waiter *waiter; (waiter = take_waiter(job));) {
        requests_deliver(&waiter->ticket, &job->key, result, waiter->flags);
        free(waiter);
    }
}

/* A validation that nobody waits for must not hold a place that somebody does wait for. */
static void put_in_background(struct jobs *jobs, struct job *job)
{
    if (job->worker && pool_demote(job->worker))
        return;
    pool_cancel(job);
    list_remove(&job->in_backlog);
    list_append(&jobs->backlog, &job->in_backlog);
}

/* A job that has begun goes on: its result is as good for the next to ask. */
static void on_abandoned(struct ticket *ticket)
{
    struct waiter *waiter = OWNER_OF(ticket, struct waiter, ticket);
    struct jobs *jobs = waiter->jobs;
    struct job *job = waiter->job;
    leave_queue(waiter);
    list_remove(&waiter->in_job);
    free(waiter);
    if (!list_is_empty(&job->waiters))
        return;
    if (job->stage == STAGE_VALIDATION) {
        put_in_background(jobs, job);
        jobs_start_some(jobs);
    } else if (!job->worker) {
        free_job(jobs, job);
    }
}

/* ---- Delivering before the verdict ---- */

/* Such a result stays out of the hot map, from which it could not be taken back. */
static void deliver_early(struct jobs *jobs, struct job *job, const char *warning)
{
    struct spvd_buffer result = { 0 };
    job->was_delivered = true;
    if (spvd_buffer_append(&result, job->product.data, job->product.size) &&
        spvd_result_add_verdict(&result, 0, warning))
        answer_waiters(job, spvd_buffer_bytes(&result));
    spvd_buffer_free(&result);
    for (struct waiter *waiter; (waiter = take_waiter(job));) {
        jobs->server->counters.errors++;
        ticket_fail(&waiter->ticket, SPVD_ERROR_LIMIT, "the daemon is out of memory");
        free(waiter);
    }
}

void jobs_stop_waiting(struct jobs *jobs, struct job *job, uint64_t waited_ms)
{
    if (list_is_empty(&job->waiters))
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
    if (job->stage != STAGE_VALIDATION || job->is_strict)
        return;
    if (job->was_delivered) {
        jobs_stop_waiting(jobs, job, job->waited_ms);
        return;
    }
    const uint64_t now_ms = spvd_now_ms();
    uv_timer_t *timer = &jobs->patience_timer;
    FOR_EACH_LINK (at, &job->waiters) {
        const struct waiter *waiter = OWNER_OF(at, struct waiter, in_job);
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
    struct jobs *jobs = OWNER_OF(timer, struct jobs, patience_timer);
    FOR_EACH_LINK (at, &jobs->all)
        watch_patience(jobs, OWNER_OF(at, struct job, in_all));
    jobs_start_some(jobs);
}

/* ---- Starting ---- */

static struct job *create_job(struct jobs *jobs, const struct spvd_message *request,
                              struct spvd_buffer *frame, const struct spvd_hash *key)
{
    struct job *job = malloc(sizeof(*job));
    if (!job)
        return NULL;
    *job = (struct job){ .key = *key, .parameters = request->parameters, .module = request->body };
    if (!index_add(&jobs->index, &job->key)) {
        free(job);
        return NULL;
    }
    job->frame = *frame;
    *frame = (struct spvd_buffer){ 0 };
    list_init(&job->waiters);
    list_init(&job->in_backlog);
    list_append(&jobs->all, &job->in_all);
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
        requests_refuse(client, request, SPVD_ERROR_LIMIT,
                        "the module is beyond the limit of 64 MiB");
        return;
    }
    if (!found && !has_room(jobs, client->peer, frame->size)) {
        requests_refuse(client, request, SPVD_ERROR_LIMIT,
                        "the daemon has 256 MiB of modules waiting; ask again later");
        return;
    }
    struct waiter *waiter = calloc(1, sizeof(*waiter));
    struct job *job = found ? OWNER_OF(found, struct job, key) : NULL;
    if (!waiter || (!job && !(job = create_job(jobs, request, frame, key)))) {
        free(waiter);
        requests_refuse(client, request, SPVD_ERROR_LIMIT, "the daemon is out of memory");
        return;
    }

    struct counters *counters = &jobs->server->counters;
    ++*(found ? &counters->joined : &counters->misses);
    waiter->jobs = jobs;
    waiter->job = job;
    waiter->flags = found ? SPVD_RESULT_CACHED | SPVD_RESULT_JOINED : 0;
    waiter->asked_ms = spvd_now_ms();
    waiter->patience_ms = request->patience_ms ? request->patience_ms : DEFAULT_PATIENCE_MS;
    ticket_issue(&waiter->ticket, client, request);
    waiter->ticket.abandoned = on_abandoned;
    list_append(&job->waiters, &waiter->in_job);
    if (!job->worker)
        join_queue(waiter);
    watch_patience(jobs, job);
    jobs_start_some(jobs);
}

static void start(struct jobs *jobs, struct job *job, enum lane lane)
{
    list_remove(&job->in_backlog);
    FOR_EACH_LINK (at, &job->waiters)
        leave_queue(OWNER_OF(at, struct waiter, in_job));
    struct spvd_error error;
    if (pool_run(&jobs->server->pool, job, lane, &error) == SPVD_OK) {
        jobs->server->counters.jobs += lane == LANE_PASSES;
        return;
    }
    log_line(LOG_ERR, "%s", error.message);
    if (job->stage == STAGE_VALIDATION && !job->is_strict) {
        spvd_error_format(&error, "not validated: %s", error.message);
        deliver_early(jobs, job, error.message);
    }
    jobs_fail(jobs, job, SPVD_ERROR_INTERNAL, error.message);
}

static bool may_start(const struct jobs *jobs, const struct link *list, enum lane lane)
{
    const struct server *server = jobs->server;
    return !list_is_empty(list) && !server->stopping && pool_has_room(&server->pool, lane) &&
           !store_is_behind(&server->store);
}

static void start_in_turns(struct jobs *jobs, struct link *turns, enum lane lane)
{
    while (may_start(jobs, turns, lane)) {
        struct queue *queue = OWNER_OF(turns->next, struct queue, turn);
        list_move_to_end(turns, &queue->turn);
        start(jobs, OWNER_OF(queue->waiters.next, struct waiter, in_queue)->job, lane);
    }
}

void jobs_start_some(struct jobs *jobs)
{
    start_in_turns(jobs, &jobs->turns[STAGE_PASSES], LANE_PASSES);
    start_in_turns(jobs, &jobs->turns[STAGE_VALIDATION], LANE_VALIDATION);
    while (may_start(jobs, &jobs->backlog, LANE_BACKGROUND))
        start(jobs, OWNER_OF(list_take(&jobs->backlog), struct job, in_backlog), LANE_BACKGROUND);
}

static bool is_strict(const struct job *job)
{
    struct spvd_buffer storage = { 0 };
    struct spvd_request request;
    const bool lenient = spvd_parameters_decode(job->parameters, &storage, &request, NULL) == 0 &&
                         request.validation != SPVD_VALIDATE_STRICT;
    spvd_buffer_free(&storage);
    return !lenient;
}

void jobs_validate(struct jobs *jobs, struct job *job)
{
    static const char full[] = "not validated: 256 MiB of code is waiting for the validator";
    const bool is_full = jobs->bytes[STAGE_VALIDATION] > MAX_STAGE_BYTES;
    enter_stage(jobs, job, STAGE_VALIDATION);
    job->is_strict = is_strict(job);
    if (is_full) {
        if (!job->is_strict)
            deliver_early(jobs, job, full);
        jobs->server->store.not_stored++;
        jobs_fail(jobs, job, SPVD_ERROR_LIMIT, full);
    } else if (list_is_empty(&job->waiters)) {
        put_in_background(jobs, job);
    } else {
        FOR_EACH_LINK (at, &job->waiters)
            join_queue(OWNER_OF(at, struct waiter, in_job));
        watch_patience(jobs, job);
    }
    jobs_start_some(jobs);
}

/* ---- Ending ---- */

void jobs_fail(struct jobs *jobs, struct job *job, int status, const char *reason)
{
    for (struct waiter *waiter; (waiter = take_waiter(job));) {
        jobs->server->counters.errors++;
        ticket_fail(&waiter->ticket, status, reason);
        free(waiter);
    }
    free_job(jobs, job);
}

static void cancel(struct jobs *jobs, bool spares_awaited)
{
    for (struct link *at = jobs->all.next; at != &jobs->all;) {
        struct job *job = OWNER_OF(at, struct job, in_all);
        at = at->next;
        if (spares_awaited && !list_is_empty(&job->waiters))
            continue;
        pool_cancel(job);
        jobs_fail(jobs, job, SPVD_ERROR_CONNECTION, "the daemon gave the job up");
    }
}

void jobs_cancel_all(struct jobs *jobs)
{
    cancel(jobs, false);
}

void jobs_cancel_unawaited(struct jobs *jobs)
{
    cancel(jobs, true);
}

/* False if it failed the job instead. */
static bool deliver(struct jobs *jobs, struct job *job, uint32_t flags, const char *warning)
{
    if (!spvd_result_add_verdict(&job->product, flags, warning)) {
        jobs_fail(jobs, job, SPVD_ERROR_LIMIT, "the daemon is out of memory");
        return false;
    }
    struct server *server = jobs->server;
    const struct spvd_bytes result = spvd_buffer_bytes(&job->product);
    hot_publish(&server->hot, server->identity, &job->key, result);
    answer_waiters(job, result);
    return true;
}

void jobs_succeed(struct jobs *jobs, struct job *job, uint32_t flags, const char *warning)
{
    if (!deliver(jobs, job, flags, warning))
        return;
    memo_forget(&jobs->server->memo, &job->key);
    store_put(&jobs->server->store, job);
    free_job(jobs, job);
}

/* If the verdict came too late once, it would again, after a restart too. So it is stored. */
void jobs_reject(struct jobs *jobs, struct job *job, const char *reason)
{
    memo_add_failure(&jobs->server->memo, &job->key, SPVD_ERROR_INTERNAL, reason);
    spvd_buffer_free(&job->product);
    if (job->was_delivered && spvd_result_encode_refusal(reason, &job->product))
        store_put(&jobs->server->store, job);
    jobs_fail(jobs, job, SPVD_ERROR_INTERNAL, reason);
}

static void lose_validator(struct jobs *jobs, struct job *job, const char *how)
{
    struct memo *memo = &jobs->server->memo;
    struct spvd_error text;
    spvd_error_format(&text, "not validated: the validator %s", how);
    if (job->is_strict) {
        memo_add_failure(memo, &job->key, SPVD_ERROR_INVALID, text.message);
        jobs_fail(jobs, job, SPVD_ERROR_INVALID, text.message);
    } else if (deliver(jobs, job, 0, text.message)) {
        memo_add_result(memo, &job->key, &job->product);
        free_job(jobs, job);
    }
}

/* One death may have had another cause, such as the kernel being short of memory. */
static void lose_passes(struct jobs *jobs, struct job *job, int status, const char *how)
{
    struct memo *memo = &jobs->server->memo;
    struct spvd_error text;
    spvd_error_format(&text,
                      "refused until the daemon restarts, as the passes failed twice on "
                      "this request; the last time they %s",
                      how);
    memo_add_failure(memo, &job->key, status, memo_find(memo, &job->key) ? text.message : NULL);
    spvd_error_format(&text, "the passes %s", how);
    jobs_fail(jobs, job, status, text.message);
}

void jobs_lose_worker(struct jobs *jobs, struct job *job, int status, const char *how)
{
    const bool validating = job->stage == STAGE_VALIDATION;
    jobs->server->counters.worker_deaths++;
    log_line(LOG_WARNING, "the %s %s, on request %s", validating ? "validator" : "passes", how,
             spvd_hash_hex(&job->key).text);
    if (validating)
        lose_validator(jobs, job, how);
    else
        lose_passes(jobs, job, status, how);
}
