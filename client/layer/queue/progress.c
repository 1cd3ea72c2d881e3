#include "progress.h"

#include "client/layer/record/breadcrumbs.h"

/* Through a primary's execution, and those of its secondaries, which follow it in a submission. */
struct cursor {
    const struct execution *primary, *next, *end;
    const struct secondary *last_secondary;
    uint32_t action_count;
};

static void open_actions(struct progress *progress, const struct run *run, uint32_t first,
                         uint32_t end)
{
    if (first >= end)
        return;
    if (progress->open_count == 0)
        progress->first_open = (struct executed_action){ run, &run->recording->actions[first] };
    progress->last_open = (struct executed_action){ run, &run->recording->actions[end - 1] };
    progress->open_count += end - first;
}

static void open_up_to(struct progress *progress, struct cursor *at,
                       const struct secondary *last_secondary, uint32_t action_count)
{
    const struct run *own = &at->primary->run;
    for (; at->last_secondary != last_secondary && at->next < at->end; at->next++) {
        at->last_secondary =
            at->last_secondary ? at->last_secondary->next : own->recording->secondaries;
        open_actions(progress, own, at->action_count, at->last_secondary->actions_before);
        at->action_count = at->last_secondary->actions_before;
        open_actions(progress, &at->next->run, 0, at->next->run.recording->action_count);
    }
    open_actions(progress, own, at->action_count, action_count);
    at->action_count = action_count;
}

static void pass_breadcrumb(struct progress *progress, const struct breadcrumb *crumb)
{
    *progress = (struct progress){
        .breadcrumbs_passed = progress->breadcrumbs_passed + 1,
        .last_finished = progress->open_count ? progress->last_open : progress->last_finished,
        .is_exact = crumb->precedes_lone_action,
    };
}

struct progress progress_of(const struct submission *submission)
{
    struct progress progress = { 0 };
    const struct execution *end = submission->executions + submission->execution_count;
    for (struct cursor at = { .next = submission->executions }; at.next < end;) {
        at = (struct cursor){ at.next, at.next + 1, .end = end };
        const struct recording *recording = at.primary->run.recording;
        const struct breadcrumb *crumb = recording->breadcrumbs.first;
        for (uint32_t left = crumb ? *breadcrumbs_passed(recording) : 0; crumb;
             crumb = crumb->next) {
            open_up_to(&progress, &at, crumb->last_secondary, crumb->action_count);
            if (left-- == 0)
                return progress;
            pass_breadcrumb(&progress, crumb);
        }
        open_up_to(&progress, &at, recording->last_secondary, recording->action_count);
    }
    return progress;
}
