#include "daemon/jobs.h"

#include <stdlib.h>

#include "common/error.h"
#include "daemon/log.h"
#include "daemon/server.h"
#include "ipc/request.h"
#include "ipc/result.h"

/* Beyond the first, a process is refused a job unless it stays within the second. */
#define MAX_JOB_BYTES ((size_t)256 << 20)
#define MODEST_PEER_BYTES ((size_t)512 << 10)

struct waiter {
    struct ticket ticket;
    struct jobs *jobs;
    struct job *job;
    struct peer *peer; /* NULL once the job runs */
    struct link in_job, in_peer;
    uint32_t flags; /* for its reply */
};

void jobs_init(struct jobs *jobs, struct server *server)
{
    *jobs = (struct jobs){ .server = server };
    list_init(&jobs->turns);
}

static size_t bytes_of(const struct job *job)
{
    return job->parameters.size + job->module.size;
}

static void free_job(struct jobs *jobs, struct job *job)
{
    index_remove(&jobs->index, &job->key);
    jobs->count--;
    jobs->bytes -= bytes_of(job);
    spvd_buffer_free(&job->frame);
    spvd_buffer_free(&job->product);
    free(job);
}

static void join_queue(struct waiter *waiter, struct peer *peer)
{
    if (list_is_empty(&peer->waiters))
        list_append(&waiter->jobs->turns, &peer->turn);
    list_append(&peer->waiters, &waiter->in_peer);
    peer->waiting_bytes += bytes_of(waiter->job);
    waiter->peer = peer;
}

static void leave_queue(struct waiter *waiter)
{
    struct peer *peer = waiter->peer;
    if (!peer)
        return;
    waiter->peer = NULL;
    peer->waiting_bytes -= bytes_of(waiter->job);
    list_remove(&waiter->in_peer);
    if (list_is_empty(&peer->waiters))
        list_remove(&peer->turn);
}

/* A job that is running goes on: its result is as good for the next to ask. */
static void on_abandoned(struct ticket *ticket)
{
    struct waiter *waiter = OWNER_OF(ticket, struct waiter, ticket);
    leave_queue(waiter);
    list_remove(&waiter->in_job);
    if (list_is_empty(&waiter->job->waiters) && !waiter->job->is_running)
        free_job(waiter->jobs, waiter->job);
    free(waiter);
}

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
    jobs->count++;
    jobs->bytes += bytes_of(job);
    return job;
}

static bool has_room(const struct jobs *jobs, const struct peer *peer, size_t bytes)
{
    return jobs->bytes + bytes <= MAX_JOB_BYTES || peer->waiting_bytes + bytes <= MODEST_PEER_BYTES;
}

static void refuse(struct client *client, const struct spvd_message *request, const char *reason)
{
    struct ticket ticket;
    client->server->counters.misses++;
    client->server->counters.errors++;
    ticket_issue(&ticket, client, request);
    ticket_fail(&ticket, SPVD_ERROR_LIMIT, reason);
}

void jobs_submit(struct jobs *jobs, struct client *client, const struct spvd_message *request,
                 struct spvd_buffer *frame, const struct spvd_hash *key)
{
    struct spvd_hash *found = index_find(&jobs->index, key);
    if (request->body.size > SPVD_MAX_CODE_SIZE) {
        refuse(client, request, "the module is beyond the limit of 64 MiB");
        return;
    }
    if (!found && !has_room(jobs, client->peer, frame->size)) {
        refuse(client, request, "the daemon has 256 MiB of modules waiting; ask again later");
        return;
    }
    struct waiter *waiter = calloc(1, sizeof(*waiter));
    struct job *job = found ? OWNER_OF(found, struct job, key) : NULL;
    if (!waiter || (!job && !(job = create_job(jobs, request, frame, key)))) {
        free(waiter);
        refuse(client, request, "the daemon is out of memory");
        return;
    }

    struct counters *counters = &jobs->server->counters;
    ++*(found ? &counters->joined : &counters->misses);
    waiter->jobs = jobs;
    waiter->job = job;
    waiter->flags = found ? SPVD_RESULT_CACHED | SPVD_RESULT_JOINED : 0;
    ticket_issue(&waiter->ticket, client, request);
    waiter->ticket.abandoned = on_abandoned;
    list_append(&job->waiters, &waiter->in_job);
    if (!job->is_running)
        join_queue(waiter, client->peer);
    jobs_start_some(jobs);
}

static struct job *take_next_job(struct jobs *jobs)
{
    struct peer *peer = OWNER_OF(jobs->turns.next, struct peer, turn);
    list_move_to_end(&jobs->turns, &peer->turn);
    struct job *job = OWNER_OF(peer->waiters.next, struct waiter, in_peer)->job;
    job->is_running = true;
    FOR_EACH_LINK (at, &job->waiters)
        leave_queue(OWNER_OF(at, struct waiter, in_job));
    return job;
}

void jobs_start_some(struct jobs *jobs)
{
    struct server *server = jobs->server;
    while (!list_is_empty(&jobs->turns) && !server->stopping && pool_has_room(&server->pool) &&
           !store_is_behind(&server->store)) {
        struct job *job = take_next_job(jobs);
        struct spvd_error error;
        if (pool_run(&server->pool, job, &error) < 0) {
            log_line(LOG_ERR, "%s", error.message);
            jobs_fail(jobs, job, SPVD_ERROR_INTERNAL, error.message);
        } else {
            server->counters.jobs++;
        }
    }
}

void jobs_fail(struct jobs *jobs, struct job *job, int status, const char *reason)
{
    for (struct link *link; (link = list_take(&job->waiters));) {
        struct waiter *waiter = OWNER_OF(link, struct waiter, in_job);
        jobs->server->counters.errors++;
        ticket_fail(&waiter->ticket, status, reason);
        free(waiter);
    }
    free_job(jobs, job);
}

/* False if it failed the job instead. */
static bool deliver(struct jobs *jobs, struct job *job, uint32_t flags, const char *warning)
{
    struct spvd_result_parts parts;
    if (!spvd_result_decode(spvd_buffer_bytes(&job->product), &parts) ||
        !spvd_result_add_verdict(&job->product, flags, warning)) {
        jobs_fail(jobs, job, SPVD_ERROR_INTERNAL, "the worker's result was lost");
        return false;
    }
    struct server *server = jobs->server;
    const struct spvd_bytes result = spvd_buffer_bytes(&job->product);
    hot_publish(&server->hot, server->identity, &job->key, result);
    for (struct link *link; (link = list_take(&job->waiters));) {
        struct waiter *waiter = OWNER_OF(link, struct waiter, in_job);
        requests_deliver(&waiter->ticket, &job->key, result, waiter->flags);
        free(waiter);
    }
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

static bool is_strict(const struct job *job)
{
    struct spvd_buffer storage = { 0 };
    struct spvd_request request;
    const bool lenient = spvd_parameters_decode(job->parameters, &storage, &request, NULL) == 0 &&
                         request.validation != SPVD_VALIDATE_STRICT;
    spvd_buffer_free(&storage);
    return !lenient;
}

static void lose_validator(struct jobs *jobs, struct job *job, const char *how)
{
    struct memo *memo = &jobs->server->memo;
    struct spvd_error text;
    spvd_error_format(&text, "not validated: the validator %s", how);
    if (is_strict(job)) {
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
    const bool validating = job->product.size > 0;
    jobs->server->counters.worker_deaths++;
    log_line(LOG_WARNING, "the %s %s, on request %s", validating ? "validator" : "passes", how,
             spvd_hash_hex(&job->key).text);
    if (validating)
        lose_validator(jobs, job, how);
    else
        lose_passes(jobs, job, status, how);
}
