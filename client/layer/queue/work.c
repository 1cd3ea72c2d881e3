#include "work.h"

#include "client/layer/checks/inspected.h"
#include "client/layer/core/lock.h"
#include "client/layer/report/summary.h"
#include "client/layer/report/unchecked.h"
#include "client/layer/state/late_destruction.h"
#include "client/run/settings.h"
#include "proved.h"
#include "range_tables.h"
#include "stalls.h"
#include "timing.h"

enum {
    EXIT_PATIENCE_MS = 2000,
    EXIT_PEEK_PERIOD_MS = 400,
    ROOM_PATIENCE_MS = 2000,
    RUN_PATIENCE_MS = 2000
};

/* The submissions at the front of a queue, which a device may be running side by side. */
enum { MOST_PEEKED = 8 };

static void take_history_back(struct output *output)
{
    const struct spvd_output *header = (void *)output->block->bytes;
    if (header->forgotten > 0)
        count_unchecked(UNCHECKED_DETAILS,
                        "an access was forgotten before its command ended, with any race of it",
                        header->forgotten);
    output->history->users--;
    output->history = NULL;
}

/* One that the driver refused may be submitted again, and still needs its proofs. */
static void end_execution(struct work *work, const struct execution *execution, bool was_refused)
{
    if (!was_refused && recording_has_reliances(execution->run.recording))
        proved_finish(&work->reader, execution);
    report_inspections(work->reader.state, work->reader.messengers, &execution->run);
    for (struct output *output = execution->output, *next; output && --output->users == 0;
         output = next) {
        next = output->successor;
        if (next)
            next->has_predecessor = false;
        if (output->history)
            take_history_back(output);
        drain_output(&work->reader, execution, output);
        outputs_give_back(&work->reader.outputs, output);
    }
}

static void finish_batch(struct submission *submission)
{
    struct work *work = submission->queue->work;
    hazards_finish(work->hazards, submission->batch);
    if (submission->marks)
        submission->marks->users--;
    submission->batch = NULL;
    submission->marks = NULL;
    hazards_judge(work->hazards, work->reader.messengers);
}

/* A thread that finds the oldest word set waits for the lock, and so for these reports. */
static void retire(struct submission *submission, bool was_refused)
{
    struct queue *queue = submission->queue;
    struct work *work = queue->work;
    for (uint32_t i = 0; i < submission->execution_count; i++)
        end_execution(work, &submission->executions[i], was_refused);
    if (submission->batch)
        finish_batch(submission);
    if (settings.budget > 0 && *done_word(submission))
        submission_settle(submission);
    stalls_see_end(submission);
    /* Only now, since a secondary's labels are in its primary. */
    for (uint32_t i = 0; i < submission->execution_count; i++) {
        queue_labels_release(submission->executions[i].run.queue_labels);
        recording_release(submission->executions[i].run.recording);
    }
    submission->execution_count = 0;
    work->has_unsaved_coverage = !coverage_save_if_due(work->coverage);
    TAILQ_REMOVE(&queue->pending, submission, link);
    TAILQ_INSERT_HEAD(&queue->spare, submission, link);
    queue_publish_oldest(queue);
    work->pending--;
    struct tally *tally = summary_lock();
    tally->unread_submissions -= tally->unread_submissions > 0;
    summary_unlock();
}

void submission_cancel(struct submission *submission)
{
    struct work *work = submission->queue->work;
    pthread_mutex_lock(&work->lock);
    if (submission->batch)
        submission->batch->is_void = true;
    retire(submission, true);
    pthread_mutex_unlock(&work->lock);
}

static bool has_finished_work(const struct work *work)
{
    for (const struct queue *queue = work->queues; queue; queue = queue->next) {
        const atomic_uint *done = queue->oldest_done;
        if (done && *done)
            return true;
    }
    return false;
}

/* Across queues too the oldest goes first, so that reports come in the program's order. */
static void retire_finished(struct work *work, bool unfinished_too)
{
    for (;;) {
        struct submission *oldest = NULL;
        for (struct queue *queue = work->queues; queue; queue = queue->next) {
            struct submission *first = TAILQ_FIRST(&queue->pending);
            if (first && (unfinished_too || *done_word(first)) &&
                (!oldest || first->serial < oldest->serial))
                oldest = first;
        }
        if (!oldest)
            break;
        retire(oldest, false);
    }
    work_free_old_tables(work);
}

static void collect(struct work *work, bool everything)
{
    if (!work->reader.messengers)
        return;
    if (everything || has_finished_work(work) || work->reader.state->written.has_released) {
        pthread_mutex_lock(&work->lock);
        retire_finished(work, everything);
        work_free_old_shadows(work);
        pthread_mutex_unlock(&work->lock);
    }
    messengers_deliver(work->reader.messengers);
}

void work_poll(struct work *work)
{
    collect(work, false);
}

void work_abandon(struct work *work)
{
    collect(work, true);
}

VkResult work_observe(struct work *work, VkResult result)
{
    if (result == VK_ERROR_DEVICE_LOST)
        work->is_lost = true;
    collect(work, result == VK_ERROR_DEVICE_LOST);
    run_due_destructions(work->reader.state, false);
    return result;
}

static void pause_and_retire(struct work *work)
{
    pthread_mutex_unlock(&work->lock);
    nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
    pthread_mutex_lock(&work->lock);
    if (work->reader.messengers)
        retire_finished(work, false);
}

static bool is_any_memory_left(struct work *work)
{
    const bool has_marks = histories_sweep(&work->marks), has_shadows = work_free_old_shadows(work);
    return histories_sweep(&work->histories) || has_marks || has_shadows;
}

static bool is_noting(const struct recording *recording, uint64_t call)
{
    bool is_any = recording->noting_runs > 0 && recording->last_call != call;
    for (const struct secondary *each = recording->secondaries; each; each = each->next)
        is_any |= each->recording->noting_runs > 0 && each->recording->last_call != call;
    return is_any;
}

/* That run may itself wait for what is submitted later. If so, none is waited for again. */
void work_await_earlier_run(struct work *work, struct recording *recording, uint64_t call)
{
    pthread_mutex_lock(&work->lock);
    for (int waited = 0; !work->has_given_up_waiting && is_noting(recording, call); waited++) {
        work->has_given_up_waiting = waited == RUN_PATIENCE_MS;
        pause_and_retire(work);
    }
    recording->last_call = call;
    for (const struct secondary *each = recording->secondaries; each; each = each->next)
        each->recording->last_call = call;
    pthread_mutex_unlock(&work->lock);
}

/* Work may wait for the very thread that asks, so this gives up after a while. */
bool work_make_room(struct work *work)
{
    pthread_mutex_lock(&work->lock);
    bool had_any = histories_shrink(&work->histories);
    had_any |= histories_shrink(&work->marks);
    had_any |= written_give_up_memory(&work->reader.state->written);
    for (int waited = 0; is_any_memory_left(work) && waited < ROOM_PATIENCE_MS; waited++)
        pause_and_retire(work);
    pthread_mutex_unlock(&work->lock);
    return run_due_destructions(work->reader.state, false) || had_any;
}

static void peek_at_lingering_work(struct work *work)
{
    work->reader.outputs.look++;
    for (struct queue *queue = work->queues; queue; queue = queue->next) {
        struct submission *s = TAILQ_FIRST(&queue->pending);
        for (int n = 0; s && n < MOST_PEEKED; n++, s = TAILQ_NEXT(s, link)) {
            for (uint32_t i = 0; s->is_lingering && i < s->execution_count; i++)
                peek_at_outputs(&work->reader, &s->executions[i]);
            s->is_lingering = true;
        }
    }
}

static bool look(void *user, bool closely)
{
    struct work *work = user;
    if (work->pending == 0 && !work->has_unsaved_coverage)
        return false;
    /* A debugger had better stop in the program's own wait than in this thread. */
    const bool is_due = closely || (!settings.breaks && has_finished_work(work));
    if (is_due && pthread_mutex_trylock(&work->lock) == 0) {
        retire_finished(work, false);
        if (work->has_unsaved_coverage)
            work->has_unsaved_coverage = !coverage_save_if_due(work->coverage);
        if (closely) {
            peek_at_lingering_work(work);
            stalls_look(work);
        }
        pthread_mutex_unlock(&work->lock);
    }
    return true;
}

void work_finish(void *any_work)
{
    struct work *work = any_work;
    if (!is_free_soon(&work->reader.state->lock) || !summary_is_free() || !lock_soon(&work->lock))
        return;
    retire_finished(work, false);
    for (int waited = 1; work->pending > 0 && waited <= EXIT_PATIENCE_MS; waited++) {
        nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
        retire_finished(work, false);
        if (waited % EXIT_PEEK_PERIOD_MS == 0)
            peek_at_lingering_work(work);
    }
    pthread_mutex_unlock(&work->lock);
    coverage_save(work->coverage);
}

void work_init(struct work *work, struct state *state, struct messengers *messengers,
               struct coverage *coverage)
{
    *work = (struct work){
        .coverage = coverage,
        .watch = { .look = look, .finish = work_finish, .user = work },
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .reader = { .state = state, .messengers = messengers },
    };
    heap_init(&work->heap, state->gpu, HEAP_OUTPUT);
    histories_init(&work->histories, state, 0);
    histories_init(&work->marks, state, SPVD_NOTED_SIZE);
}
