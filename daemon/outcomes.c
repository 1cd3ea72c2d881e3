#include "daemon/outcomes.h"

#include "common/error.h"
#include "daemon/jobs.h"
#include "daemon/log.h"
#include "ipc/result.h"

/* False if it failed the job instead. */
static bool deliver(struct jobs *jobs, struct job *job, uint32_t flags, const char *warning)
{
    if (!spvd_result_add_verdict(&job->task.product, flags, warning)) {
        jobs_fail(jobs, job, SPVD_ERROR_LIMIT, NO_MEMORY);
        return false;
    }
    const struct spvd_bytes result = spvd_buffer_bytes(&job->task.product);
    if (!hot_find(&jobs->results->hot, &job->key).data)
        hot_publish(&jobs->results->hot, jobs->results->identity, &job->key, result);
    jobs_deliver(jobs, job, result);
    return true;
}

/* Moves the job's request and its result out. */
static void store_job(struct jobs *jobs, struct job *job)
{
    struct store_entry given = { .entry = { .key = job->key,
                                            .identity = jobs->results->identity,
                                            .used_us = job->used_us,
                                            .parameters = job->task.parameters,
                                            .module = job->task.module },
                                 .frame = job->frame,
                                 .result = job->task.product,
                                 .is_unfetched = job->is_unfetched };
    spvd_buffer_append(&given.programs, job->programs.data, job->programs.size);
    job->frame = job->task.product = (struct spvd_buffer){ 0 };
    job->task.parameters = job->task.module = (struct spvd_bytes){ 0 };
    store_put(&jobs->results->store, given);
}

static void succeed(struct jobs *jobs, struct job *job, uint32_t flags, const char *warning)
{
    if (!deliver(jobs, job, flags, warning))
        return;
    log_line(LOG_DEBUG, "request %s of %s is done: %zu bytes became %zu",
             spvd_hash_hex(&job->key).text,
             job->programs.size > 0 ? (const char *)job->programs.data : "an unknown program",
             job->task.module.size, job->task.product.size);
    memo_forget(&jobs->results->memo, &job->key);
    store_job(jobs, job);
    jobs_free(jobs, job);
}

/* The passes made invalid code of a valid module. If the verdict came too late once, it would
 * again, after a restart too. So it is stored. */
static void reject(struct jobs *jobs, struct job *job, const char *reason)
{
    memo_add_refusal(&jobs->results->memo, &job->key, SPVD_ERROR_INTERNAL, reason);
    job->is_unfetched = false;
    spvd_buffer_free(&job->task.product);
    if (job->was_delivered && spvd_result_encode_refusal(reason, &job->task.product))
        store_job(jobs, job);
    jobs_fail(jobs, job, SPVD_ERROR_INTERNAL, reason);
}

static void lose_validator(struct jobs *jobs, struct job *job, const char *how)
{
    struct memo *memo = &jobs->results->memo;
    struct spvd_error text;
    spvd_error_format(&text, "not validated: the validator %s", how);
    if (job->task.is_strict) {
        memo_add_refusal(memo, &job->key, SPVD_ERROR_INVALID, text.message);
        jobs_fail(jobs, job, SPVD_ERROR_INVALID, text.message);
    } else if (deliver(jobs, job, 0, text.message)) {
        memo_add_result(memo, &job->key, &job->task.product);
        jobs_free(jobs, job);
    }
}

/* One death may have had another cause, such as the kernel being short of memory. */
static void lose_passes(struct jobs *jobs, struct job *job, int status, const char *how)
{
    struct memo *memo = &jobs->results->memo;
    struct spvd_error text;
    spvd_error_format(&text,
                      "refused until the daemon restarts, as the passes failed twice on "
                      "this request; the last time they %s",
                      how);
    if (memo_add_death(memo, &job->key))
        memo_add_refusal(memo, &job->key, status, text.message);
    spvd_error_format(&text, "the passes %s", how);
    jobs_fail(jobs, job, status, text.message);
}

/* ---- What the pool tells ---- */

static struct jobs *jobs_of(struct pool *pool)
{
    return CONTAINER_OF(pool, struct jobs, pool);
}

static void on_lost(struct pool *pool, struct task *task, int status, const char *how)
{
    struct jobs *jobs = jobs_of(pool);
    struct job *job = CONTAINER_OF(task, struct job, task);
    const bool validating = job->stage == STAGE_VALIDATION;
    jobs->results->counters.worker_deaths++;
    log_line(LOG_WARNING, "the %s %s, on request %s", validating ? "validator" : "passes", how,
             spvd_hash_hex(&job->key).text);
    if (validating)
        lose_validator(jobs, job, how);
    else
        lose_passes(jobs, job, status, how);
}

static bool keep_product(struct job *job, struct spvd_bytes product)
{
    struct spvd_result_parts parts;
    return spvd_buffer_append(&job->task.product, product.data, product.size) &&
           spvd_result_decode(spvd_buffer_bytes(&job->task.product), &parts);
}

static void on_replied(struct pool *pool, struct task *task, const struct spvd_message *reply)
{
    struct jobs *jobs = jobs_of(pool);
    struct job *job = CONTAINER_OF(task, struct job, task);
    /* The worker goes on while the reply goes out. */
    jobs_start_some(jobs);

    struct spvd_error text;
    spvd_error_format(&text, "%.*s", (int)MIN(reply->text.size, sizeof(text.message)),
                      reply->text.size > 0 ? (const char *)reply->text.data : "");
    int status = spvd_reply_status(reply, NULL);
    if (status == SPVD_OK && job->stage == STAGE_PASSES && !keep_product(job, reply->body))
        status = SPVD_FAIL(&text, SPVD_ERROR_INTERNAL, "the worker's result was lost");
    if (status == SPVD_ERROR_INTERNAL && job->stage == STAGE_VALIDATION)
        reject(jobs, job, text.message);
    else if (status < 0)
        jobs_fail(jobs, job, status, text.message);
    else if (reply->type == SPVD_MESSAGE_PRODUCT)
        jobs_validate(jobs, job);
    else
        succeed(jobs, job, reply->flags & SPVD_RESULT_VALIDATED, text.message);
}

static void on_overdue(struct pool *pool, struct task *task, uint64_t waited_ms)
{
    jobs_stop_waiting(jobs_of(pool), CONTAINER_OF(task, struct job, task), waited_ms);
    jobs_start_some(jobs_of(pool));
}

static void on_freed(struct pool *pool)
{
    jobs_start_some(jobs_of(pool));
}

static void on_greeted(struct pool *pool, struct spvd_hash identity)
{
    struct jobs *jobs = jobs_of(pool);
    if (!spvd_hash_equal(&identity, &jobs->results->identity))
        jobs->events->identity_changed(jobs, identity);
}

const struct pool_events outcomes_events = { on_replied, on_lost, on_overdue, on_freed,
                                             on_greeted };
