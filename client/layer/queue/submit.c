#include "submit.h"

#include "client/layer/record/breadcrumbs.h"
#include "client/layer/report/summary.h"
#include "client/layer/report/unchecked.h"
#include "common/clock.h"
#include "common/needs.h"
#include "proved.h"

#include <stdlib.h>

static bool add_execution(struct submission *submission, struct recording *recording,
                          const struct label *primary_label)
{
    if (submission->execution_count == submission->execution_capacity) {
        uint32_t capacity = 2 * submission->execution_capacity + 2;
        struct execution *longer = reallocarray(submission->executions, capacity, sizeof(*longer));
        if (!longer)
            return false;
        submission->executions = longer;
        submission->execution_capacity = capacity;
    }
    submission->executions[submission->execution_count++] = (struct execution){
        .run = { recording, (VkQueue)(uintptr_t)submission->queue->object.handle, primary_label,
                 queue_labels_retain(submission->queue->labels) },
    };
    return true;
}

bool submission_add(struct submission *submission, struct recording *recording)
{
    bool added = add_execution(submission, recording, NULL);
    for (const struct secondary *s = recording->secondaries; added && s; s = s->next)
        added = add_execution(submission, s->recording, s->label);
    return added;
}

/* Executions of one recording that overlap share an output. One whose executions always overlap is
 * never idle, so it moves on to another once it has records, and the first is read when those that
 * may have seen its address have finished. */
static struct output *choose_output(struct outputs *outputs, struct recording *recording)
{
    struct output *last = recording->output;
    bool is_running = last && last->owner == recording && last->users > 0;
    if (is_running && (last->has_predecessor || !output_has_records(last)))
        return last;
    /* Faults that share a slot cannot be told apart by a rule that names their commands. */
    struct output_need need = {
        .faults =
            outputs->rules_name_commands ? recording->likely_faults : 2 * recording->checked_count,
        .sites = recording->site_count,
        .log = recording->checks & spvd_checks_needing(SPVD_NEEDS_LOG),
    };
    struct output *output = outputs_take(outputs, need, recording, last);
    if (!output)
        return is_running ? last : NULL;
    if (is_running) {
        last->successor = output;
        output->has_predecessor = true;
        output->users++;
    }
    return recording->output = output;
}

/* Executions that overlap have one output, and so their invocations could not be told apart. */
static void give_history(struct work *work, const struct recording *recording,
                         struct output *output)
{
    struct spvd_output *header = (void *)output->block->bytes;
    if (output->users > 0) {
        header->serial = 0;
        count_unchecked(UNCHECKED_DETAILS,
                        "races are not looked for in a command buffer that runs twice at once", 1);
    } else if (!(output->history =
                     histories_lend(&work->histories, header, recording->action_count))) {
        count_unchecked(UNCHECKED_COMMANDS, "the device has no room to look for races",
                        recording->checked_count);
    }
}

static void start_execution(struct work *work, struct execution *execution)
{
    struct recording *recording = execution->run.recording;
    recording->references++;
    if (recording_has_reliances(recording) || recording->has_spent_proofs)
        proved_review(work->reader.state, recording);
    if (recording->breadcrumbs.count > 0)
        *breadcrumbs_passed(recording) = 0;
    if (recording->checked_count == 0)
        return;
    struct output *output = execution->output = choose_output(&work->reader.outputs, recording);
    recording_set_output(recording,
                         (output ? output->block : work->reader.outputs.nowhere)->address);
    if (output && recording->checks & SPVD_CHECK_RACE)
        give_history(work, recording, output);
    if (output)
        output->users++;
    else
        count_unchecked(UNCHECKED_COMMANDS, "there was no memory for their records",
                        recording->checked_count);
}

static bool add_stopwatch(struct added_commands *added, VkCommandBuffer *end,
                          struct stopwatch *stopwatch, uint32_t last_lap)
{
    added->commands[added->before_count++] = stopwatch->reset;
    return (*end = stopwatch_copy(stopwatch, last_lap));
}

/* The submission's own stopwatch is the innermost, so that it times the program's work alone. */
static struct added_commands list_added_commands(struct submission *submission, bool marks_start,
                                                 struct spvd_arena *arena)
{
    VkCommandBuffer start = marks_start ? submission_start_marker(submission) : VK_NULL_HANDLE;
    uint32_t stopwatches = submission->stopwatch != NULL;
    for (uint32_t i = 0; i < submission->execution_count; i++)
        stopwatches += submission->executions[i].run.recording->stopwatch != NULL;
    struct added_commands added = { .count = (start != VK_NULL_HANDLE) + 2 * stopwatches + 1 };
    if (!(added.commands = spvd_arena_alloc(arena, added.count, sizeof(VkCommandBuffer))))
        return (struct added_commands){ 0 };
    if (start)
        added.commands[added.before_count++] = start;
    VkCommandBuffer *end = &added.commands[added.count - 1];
    *end = submission->marker;
    bool has_all = true;
    for (uint32_t i = 0; i < submission->execution_count; i++) {
        const struct recording *recording = submission->executions[i].run.recording;
        if (recording->stopwatch)
            has_all &= add_stopwatch(&added, --end, recording->stopwatch, recording->lap_count);
    }
    if (submission->stopwatch)
        has_all &= add_stopwatch(&added, --end, submission->stopwatch, 0);
    return has_all ? added : (struct added_commands){ 0 };
}

struct added_commands submission_start(struct submission *submission, struct spvd_arena *arena)
{
    struct queue *queue = submission->queue;
    struct work *work = queue->work;
    *done_word(submission) = 0;
    const bool may_wait = atomic_exchange(&queue->may_wait, false);
    *started_word(submission) = !may_wait;
    submission->looks_in_place = 0;
    submission->is_lingering = false;
    /* Once it is pending, it belongs to the work's lock. */
    const struct added_commands added =
        list_added_commands(submission, may_wait && settings.stall_ms, arena);
    submission->start_ms = spvd_now_ms();
    pthread_mutex_lock(&work->lock);
    for (uint32_t i = 0; i < submission->execution_count; i++)
        start_execution(work, &submission->executions[i]);
    submission->serial = ++work->serial;
    TAILQ_INSERT_TAIL(&queue->pending, submission, link);
    queue_publish_oldest(queue);
    work->pending++;
    summary_lock()->unread_submissions++;
    summary_unlock();
    pthread_mutex_unlock(&work->lock);
    watcher_wake(&work->watch);
    return added;
}
