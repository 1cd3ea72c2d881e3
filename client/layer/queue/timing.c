#include "timing.h"

#include "common/clock.h"
#include "common/macros.h"

/* A queue without timestamps is taken to have been busy for as long as the host has waited. */
void submission_settle(struct submission *submission)
{
    struct budget *budget = submission->queue->work->budget;
    const int64_t total = submission->stopwatch
                              ? stopwatch_read_ns(submission->stopwatch, 0)
                              : (int64_t)(spvd_now_ms() - submission->start_ms) * 1000000;
    uint64_t command_count = 0;
    for (uint32_t i = 0; i < submission->execution_count; i++)
        command_count += submission->executions[i].run.recording->timed_commands;
    for (uint32_t i = 0; i < submission->execution_count; i++) {
        const struct recording *recording = submission->executions[i].run.recording;
        for (struct turn *turn = recording->turns; turn; turn = turn->next) {
            budget_settle(budget, turn->account, turn->advance_ns,
                          turn->lap ? stopwatch_read_ns(recording->stopwatch, turn->lap) : 0,
                          total / (int64_t)MAX(command_count, 1));
            turn->advance_ns = 0;
        }
    }
    budget_earn(budget, total);
}
