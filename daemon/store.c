#include "daemon/store.h"

#include <errno.h>
#include <stdlib.h>

#include "common/clock.h"
#include "common/error.h"
#include "daemon/log.h"

#define PUT_DELAY_MS 100
#define TOUCH_DELAY_MS 10000
#define REOPEN_DELAY_MS 1000
#define DUE_BYTES ((size_t)2 << 20)
#define MAX_UNWRITTEN_BYTES ((size_t)16 << 20)
#define MAX_KEPT_BUFFER ((size_t)1 << 20)

struct put {
    struct store_task task;
    struct store *store;
    struct store_entry given;
};

static uint64_t now_us(void)
{
    return spvd_clock_ns(CLOCK_REALTIME) / 1000;
}

/* ---- The file. The thread is at rest during all of these. ---- */

static void set_problem(struct store *store, const char *text)
{
    if (*text && strcmp(text, store->problem.message) != 0)
        log_line(LOG_WARNING, "serving without storing, as the cache %s cannot be written: %s",
                 store->config->cache, text);
    else if (!*text && *store->problem.message)
        log_line(LOG_INFO, "storing results again");
    spvd_error_format(&store->problem, "%s", text);
}

uint64_t store_evictions(const struct store *store)
{
    return store->earlier_evictions + (store->writer ? spvd_cache_evictions(store->writer) : 0);
}

static void disconnect(struct store *store)
{
    store->earlier_evictions = store_evictions(store);
    spvd_cache_close(store->reader);
    spvd_cache_close(store->writer);
    store->reader = store->writer = NULL;
    store->is_writable = false;
}

static void reopen(struct store *store)
{
    const struct config *config = store->config;
    const enum spvd_cache_mode mode =
        store->is_ruined && store->is_writable ? SPVD_CACHE_START_OVER : SPVD_CACHE_WRITE;
    disconnect(store);
    struct spvd_error message;
    const int r = spvd_cache_open(config->cache, mode, config->max_size, &store->writer, &message);
    if (r == 0 && *message.message) {
        log_line(LOG_WARNING, "%s", message.message);
        store->set_aside++;
    }
    set_problem(store, r == 0 ? "" : message.message);
    store->is_writable = store->next.trims = r == 0;
    store->is_ruined = false;
    store->opened_ms = spvd_now_ms();
    if (r == -ENOTSUP)
        return;
    if (r < 0)
        spvd_cache_open(config->cache, SPVD_CACHE_READ, 0, &store->writer, NULL);
    spvd_cache_open(config->cache, SPVD_CACHE_READ, 0, &store->reader, NULL);
}

/* False unless the file was replaced. Half a copy would look ruined, so it is left alone until it
 * is complete. */
static bool follow_replacement(struct store *store)
{
    if (store->is_writable && spvd_cache_was_replaced(store->writer)) {
        disconnect(store);
        store->is_ruined = false;
        store->awaits_copy = true;
    }
    if (!store->awaits_copy)
        return false;
    store->awaits_copy = spvd_cache_is_being_written(store->config->cache);
    if (store->awaits_copy)
        set_problem(store, "another program is writing it");
    else
        reopen(store);
    return true;
}

static void mend_if_needed(struct store *store)
{
    if (follow_replacement(store))
        return;
    const bool is_sound = store->is_writable && store->reader;
    if (is_sound ? store->is_ruined : spvd_now_ms() >= store->opened_ms + REOPEN_DELAY_MS)
        reopen(store);
}

int store_erase(struct store *store, struct spvd_error *problem)
{
    disconnect(store);
    const int r = spvd_cache_erase(store->config->cache, problem);
    store->awaits_copy = false;
    reopen(store);
    return r;
}

/* ---- The thread ---- */

/* Keeps the worst failure of the file itself, as opposed to one entry's. */
static int record_failure(struct store *store, int r)
{
    if (r == -EUCLEAN || (r == -EIO && store->failure == 0)) {
        store->failure = r;
        spvd_error_format(&store->failure_text, "%s", spvd_cache_problem(store->writer));
    }
    return r;
}

static int run_put(struct store_task *task, struct spvd_cache *cache)
{
    struct put *put = CONTAINER_OF(task, struct put, task);
    if (!put->store->is_writable || put->store->failure < 0)
        return -ECANCELED;
    put->given.entry.programs = spvd_buffer_bytes(&put->given.programs);
    int r = spvd_cache_put(cache, &put->given.entry);
    put->store->wrote |= r == 0;
    return r;
}

static void commit(struct store *store)
{
    if (record_failure(store, spvd_cache_commit(store->writer)) == 0)
        spvd_cache_fold_log(store->writer);
}

static void run_task(struct store *store, struct store_task *task)
{
    /* Results share transactions. Any other task sees them, and has one of its own. */
    const bool is_put = task->run == run_put;
    if (!is_put)
        commit(store);
    task->result = record_failure(store, task->run(task, store->writer));
    if (!is_put && task->result == 0)
        task->result = record_failure(store, spvd_cache_commit(store->writer));
    if (!is_put && task->result < 0)
        task->problem = strdup(spvd_cache_problem(store->writer));
}

static void run_batch(uv_work_t *work)
{
    struct store *store = CONTAINER_OF(work, struct store, work);
    struct store_batch *batch = &store->running;
    if (!store->writer)
        return;
    /* First, so that nothing just used is evicted. */
    if (store->is_writable)
        record_failure(store, touches_write(&batch->touches, store->writer, now_us()));
    if (batch->trims)
        record_failure(store, spvd_cache_trim(store->writer));
    struct store_task *task;
    TAILQ_FOREACH (task, &batch->tasks, link)
        run_task(store, task);
    commit(store);
}

/* ---- The loop ---- */

static void mark_ruined(struct store *store, const char *text)
{
    if (!store->is_ruined)
        log_line(LOG_WARNING, "the cache %s is damaged: %s", store->config->cache, text);
    store->is_ruined = true;
}

static void end_batch(uv_work_t *work, int status)
{
    (void)status;
    struct store *store = CONTAINER_OF(work, struct store, work);
    if (store->failure == -EUCLEAN)
        mark_ruined(store, store->failure_text.message);
    else if (store->is_writable && (store->failure < 0 || store->wrote))
        set_problem(store, store->failure < 0 ? store->failure_text.message : "");
    if (store->is_ruined)
        mend_if_needed(store);

    for (struct store_task *task; (task = TAILQ_FIRST(&store->running.tasks));) {
        TAILQ_REMOVE(&store->running.tasks, task, link);
        task->done(task);
    }
    touches_free(&store->running.touches);
    store->is_running = false;
    if (store->has_lost_results && !*store->problem.message) {
        store->has_lost_results = false;
        store->events->recovered(store);
    }
    if (store->is_due)
        store_flush(store);
    store->events->batch_ended(store);
}

void store_flush(struct store *store)
{
    uv_timer_stop(&store->timer);
    store->is_due = store->is_running;
    if (store->is_running)
        return;
    mend_if_needed(store);
    TAILQ_CONCAT(&store->running.tasks, &store->next.tasks, link);
    store->running.touches = store->next.touches;
    store->running.trims = store->next.trims;
    store->next.touches = (struct touches){ 0 };
    store->next.trims = false;
    store->failure = 0;
    store->wrote = false;
    store->is_running = true;
    store->batches++;
    uv_queue_work(store->timer.loop, &store->work, run_batch, end_batch);
}

static void on_timer(uv_timer_t *timer)
{
    store_flush(CONTAINER_OF(timer, struct store, timer));
}

static void flush_within(struct store *store, uint64_t delay_ms)
{
    if (!uv_is_active((uv_handle_t *)&store->timer) ||
        uv_timer_get_due_in(&store->timer) > delay_ms)
        uv_timer_start(&store->timer, on_timer, delay_ms, 0);
}

void store_open(struct store *store, uv_loop_t *loop, const struct config *config,
                const struct store_events *events)
{
    *store = (struct store){ .config = config, .events = events };
    TAILQ_INIT(&store->next.tasks);
    TAILQ_INIT(&store->running.tasks);
    uv_timer_init(loop, &store->timer);
    reopen(store);
    store_flush(store);
}

void store_close(struct store *store)
{
    disconnect(store);
    spvd_buffer_free(&store->found);
    touches_free(&store->next.touches);
}

static int look_up(struct store *store, const struct spvd_hash *key)
{
    return store->reader ? spvd_cache_get(store->reader, key, &store->found) : -ENOENT;
}

struct spvd_bytes store_find(struct store *store, const struct spvd_hash *key)
{
    struct spvd_hash *unwritten = index_find(&store->unwritten, key);
    if (unwritten)
        return CONTAINER_OF(unwritten, struct spvd_cache_entry, key)->result;
    int r = look_up(store, key);
    if (r < 0 && !store->is_running && follow_replacement(store))
        r = look_up(store, key);
    if (r == 0)
        return spvd_buffer_bytes(&store->found);

    store_end_find(store);
    if (r == -EBADMSG) {
        log_line(LOG_WARNING, "entry %s is damaged, and is made again", spvd_hash_hex(key).text);
        store->damaged++;
    } else if (r == -EUCLEAN) {
        mark_ruined(store, spvd_cache_problem(store->reader));
        store_flush(store);
    }
    return (struct spvd_bytes){ 0 };
}

void store_end_find(struct store *store)
{
    if (store->found.capacity > MAX_KEPT_BUFFER || store->found.failed)
        spvd_buffer_free(&store->found);
}

static void enqueue(struct store *store, struct store_task *task)
{
    /* This stands if there is no file to run it on. */
    task->result = -ENODEV;
    task->problem = NULL;
    task->batch = store->batches;
    TAILQ_INSERT_TAIL(&store->next.tasks, task, link);
}

static void release(struct store *store, struct store_entry *given, bool was_stored)
{
    store->not_stored += !was_stored;
    if (!was_stored && given->is_unfetched)
        store->events->not_stored(store, &given->entry.key, &given->result);
    spvd_buffer_free(&given->frame);
    spvd_buffer_free(&given->result);
    spvd_buffer_free(&given->programs);
}

static void end_put(struct store_task *task)
{
    struct put *put = CONTAINER_OF(task, struct put, task);
    struct store *store = put->store;
    const bool was_stored = task->result == 0 && store->failure == 0;
    store->has_lost_results |= !was_stored && task->result != -EFBIG;
    store->unwritten_bytes -= put->given.frame.size + put->given.result.size;
    index_remove(&store->unwritten, &put->given.entry.key);
    release(store, &put->given, was_stored);
    free(put);
}

void store_put(struct store *store, struct store_entry given)
{
    given.entry.used_us = given.entry.used_us ? given.entry.used_us : now_us();
    given.entry.result = spvd_buffer_bytes(&given.result);
    struct put *put = malloc(sizeof(*put));
    if (put)
        *put = (struct put){ { .run = run_put, .done = end_put }, store, given };
    if (!put || !index_add(&store->unwritten, &put->given.entry.key)) {
        release(store, &given, false);
        free(put);
        return;
    }
    store->unwritten_bytes += given.frame.size + given.result.size;
    enqueue(store, &put->task);
    if (store->unwritten_bytes >= DUE_BYTES)
        store_flush(store);
    else
        flush_within(store, PUT_DELAY_MS);
}

static void flush_touches_in_time(struct store *store)
{
    if (store->next.touches.count >= TOUCHES_MAX_COUNT)
        store_flush(store);
    else
        flush_within(store, TOUCH_DELAY_MS);
}

void store_touch(struct store *store, const char *program, const struct spvd_hash *key,
                 uint32_t hits)
{
    /* A batch writes its touches first, when this entry would not be there yet. */
    struct spvd_hash *unwritten = index_find(&store->unwritten, key);
    struct put *put = unwritten ? CONTAINER_OF(unwritten, struct put, given.entry.key) : NULL;
    if (put && put->task.batch == store->batches) {
        put->given.entry.hits += hits;
        put->given.entry.used_us = now_us();
        spvd_programs_add(&put->given.programs, program);
        return;
    }
    touches_add(&store->next.touches, program, key, hits);
    flush_touches_in_time(store);
}

void store_count(struct store *store, const char *program, uint32_t hits, uint32_t misses)
{
    touches_count(&store->next.touches, program, hits, misses);
    flush_touches_in_time(store);
}

void store_run(struct store *store, struct store_task *task)
{
    enqueue(store, task);
    store_flush(store);
}

bool store_withdraw(struct store *store, struct store_task *task)
{
    if (task->batch != store->batches)
        return false;
    TAILQ_REMOVE(&store->next.tasks, task, link);
    return true;
}

bool store_is_behind(const struct store *store)
{
    return store->unwritten_bytes > MAX_UNWRITTEN_BYTES;
}
