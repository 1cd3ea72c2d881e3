#include "stalls.h"

#include "client/layer/core/hash.h"
#include "client/run/settings.h"
#include "progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void name_action(struct context *context, const char *note, const struct action *action)
{
    name_command(context_add_note(context, note), NOTE_SIZE, action->name, "", true,
                 action->number);
}

static void add_last_finished(struct context *context, const struct queue *queue,
                              struct executed_action last)
{
    const char *label;
    if (last.action)
        name_action(context, "last_finished", last.action);
    else if (queue->last_finished.name)
        snprintf(context_add_note(context, "last_finished"), NOTE_SIZE,
                 "%s #%" PRIu32 ", in an earlier submission", queue->last_finished.name,
                 queue->last_finished.number);
    if (last.action &&
        labels_list(last.action->label, last.run->primary_label, last.run->queue_labels, &label, 1))
        snprintf(context_add_note(context, "last_finished_label"), NOTE_SIZE, "%s", label);
}

static void describe(struct context *context, const struct queue *queue,
                     const struct progress *progress)
{
    const struct executed_action first = progress->first_open;
    context_clear(context);
    if (first.action) {
        name_action(context, "action", first.action);
        context_add_command(context, queue->work->reader.state, first.run, first.action->label,
                            first.action);
        context->appendix.recorded = first.action->recorded;
    } else {
        snprintf(context_add_note(context, "action"), NOTE_SIZE, "vkQueueSubmit");
        context_add_object(context, "queue", &queue->object);
    }
    if (progress->open_count > 1)
        name_action(context, "last_action", progress->last_open.action);
    add_last_finished(context, queue, progress->last_finished);
}

static void say_what_is_known(char text[NOTE_SIZE], const struct progress *progress)
{
    if (progress->open_count == 0)
        snprintf(text, NOTE_SIZE, "no draw, dispatch or trace was running");
    else if (progress->is_exact)
        snprintf(text, NOTE_SIZE, "this command was running");
    else if (progress->open_count == 1)
        snprintf(text, NOTE_SIZE, "it was at this command, or at a transfer or a wait beside it");
    else
        snprintf(text, NOTE_SIZE,
                 "it was at one of %" PRIu32
                 " commands, of which this is the first, or at a transfer or a wait beside them",
                 progress->open_count);
}

/* A fault is one kind of stall, at one command of one pipeline. */
static void report(const struct queue *queue, const struct progress *progress, enum spvd_stall what)
{
    const struct reader *reader = &queue->work->reader;
    const struct action *action = progress->first_open.action;
    char text[NOTE_SIZE];
    say_what_is_known(text, progress);
    const struct finding finding = {
        .report = { .struct_size = sizeof(finding.report),
                    .kind = SPVD_REPORT_STALLED,
                    .count = 1,
                    .limit = what == SPVD_STALL_TIMEOUT ? settings.stall_ms : 0,
                    .text = text,
                    .what = what,
                    .severity =
                        what == SPVD_STALL_TIMEOUT ? SPVD_SEVERITY_WARNING : SPVD_SEVERITY_ERROR },
        .module_name = "",
        .resource =
            action ? hash_bytes(&action->number, sizeof(action->number), action->executable) : 0,
    };
    if (reporter_suppresses_site(&finding))
        return;
    struct context context;
    pthread_mutex_lock(&reader->state->lock);
    describe(&context, queue, progress);
    pthread_mutex_unlock(&reader->state->lock);
    if (!reporter_suppresses_command(&finding, &context))
        reporter_publish(reader->messengers, &finding, &context);
}

/* Time is counted in looks, so none passes while a debugger holds the process. */
void stalls_look(struct work *work)
{
    const uint32_t patience = 1 + (settings.stall_ms + CLOSE_LOOK_MS - 1) / CLOSE_LOOK_MS;
    for (const struct queue *queue = work->queues; settings.stall_ms && queue;
         queue = queue->next) {
        struct submission *oldest = TAILQ_FIRST(&queue->pending);
        if (!oldest || !*started_word(oldest))
            continue;
        const struct progress progress = progress_of(oldest);
        if (progress.breadcrumbs_passed != oldest->breadcrumbs_seen)
            oldest->looks_in_place = 0;
        oldest->breadcrumbs_seen = progress.breadcrumbs_passed;
        if (++oldest->looks_in_place == patience && !*done_word(oldest))
            report(queue, &progress, SPVD_STALL_TIMEOUT);
    }
}

void stalls_see_end(const struct submission *submission)
{
    if (!settings.stall_ms)
        return;
    struct queue *queue = submission->queue;
    const struct progress progress = progress_of(submission);
    if (*done_word(submission)) {
        const struct action *last =
            (progress.open_count ? progress.last_open : progress.last_finished).action;
        if (last)
            queue->last_finished = (struct finished_action){ last->name, last->number };
    } else if (queue->work->is_lost && !queue->has_lost_work) {
        queue->has_lost_work = true;
        if (*started_word(submission))
            report(queue, &progress, SPVD_STALL_DEVICE_LOST);
    }
}
