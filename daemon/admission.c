#include "daemon/admission.h"

/* Beyond the stage's limit, a process gets a job that it waits for only if it stays within this. */
#define MODEST_PEER_BYTES ((size_t)512 << 10)

static struct job *find_job(const struct jobs *jobs, const struct spvd_hash *key)
{
    struct spvd_hash *found = index_find(&jobs->index, key);
    return found ? CONTAINER_OF(found, struct job, key) : NULL;
}

static bool has_room(const struct jobs *jobs, const struct ask *ask, size_t bytes)
{
    const struct peer *peer = ask->client->peer;
    const bool fits = jobs->bytes[STAGE_PASSES] + bytes <= MAX_STAGE_BYTES;
    if (ask->message->type == SPVD_MESSAGE_QUEUE)
        return fits && backlog_has_room(&jobs->backlogs[STAGE_PASSES], peer->pid, bytes);
    return fits || peer->queues[STAGE_PASSES].bytes + bytes <= MODEST_PEER_BYTES;
}

/* NULL if it has refused the request. */
static struct job *admit(struct jobs *jobs, const struct ask *ask, struct spvd_buffer *frame)
{
    const bool is_too_large = ask->message->body.size > SPVD_MAX_CODE_SIZE;
    const bool fits = !is_too_large && has_room(jobs, ask, frame->size);
    struct job *job = fits ? jobs_create(jobs, ask, frame) : NULL;
    if (job)
        return job;
    if (!fits && !is_too_large && ask->message->type == SPVD_MESSAGE_QUEUE) {
        /* Nothing has failed: a program that prefetches is only told to slow down. */
        jobs->results->counters.queue_full++;
        client_reply(ask->client, ask->message, spvd_reply_failure(SPVD_ERROR_LIMIT, FULL_BACKLOG));
        return NULL;
    }
    results_refuse(jobs->results, ask, SPVD_ERROR_LIMIT,
                   is_too_large ? "the module is beyond the limit of 64 MiB"
                   : fits       ? NO_MEMORY
                                : "the daemon has 256 MiB of modules waiting; ask again later");
    return NULL;
}

void admission_submit(struct jobs *jobs, const struct ask *ask, struct spvd_buffer *frame)
{
    struct job *job = find_job(jobs, &ask->key);
    const bool joins = job != NULL;
    if (!job && !(job = admit(jobs, ask, frame)))
        return;
    results_count(jobs->results, ask, joins ? LOOKUP_JOINED : LOOKUP_MISS);
    struct spvd_bytes users = results_users(ask);
    for (struct spvd_program program; spvd_programs_next(&users, &program);)
        spvd_programs_add(&job->programs, program.name);
    job->used_us = ask->message->used_us ? job->used_us : 0;

    /* A job that has stopped waiting for its verdict answers a waiter at once. */
    const bool waits = ask->message->type == SPVD_MESSAGE_INSTRUMENT || job->was_delivered;
    if (!waits || !jobs_wait(jobs, job, ask, joins ? SPVD_RESULT_CACHED | SPVD_RESULT_JOINED : 0)) {
        jobs_leave_pending(jobs, job);
        client_reply(ask->client, ask->message,
                     waits ? spvd_reply_failure(SPVD_ERROR_LIMIT, NO_MEMORY)
                           : spvd_reply_failure(SPVD_ERROR_PENDING, "its job is queued"));
    }
    jobs_start_some(jobs);
}

void admission_watch(struct jobs *jobs, const struct ask *ask)
{
    struct job *job = find_job(jobs, &ask->key);
    watches_add(job && !job->was_delivered ? &job->watches : NULL, ask->client, ask->message);
}
