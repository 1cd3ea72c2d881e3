#include "proved.h"

#include "client/layer/report/unchecked.h"
#include "client/layer/shaders/shaders.h"
#include "client/run/settings.h"

static void distrust(struct state *state, struct recording *recording)
{
    recording->has_stale_proofs = true;
    state->proofs.are_distrusted = true;
}

/* Vulkan forbids such a write, but most drivers take it. A program that does it once will do it
 * again, so its later commands run checked. */
void proved_review(struct state *state, struct recording *recording)
{
    uint64_t stale = 0;
    pthread_mutex_lock(&state->lock);
    if (state->proofs.change_count != recording->changes_before_proofs)
        for (const struct proved_command *each = recording->proved; each; each = each->next)
            stale += !each->reliance.broken && !reliance_still_holds(&each->reliance);
    pthread_mutex_unlock(&state->lock);
    if (stale == 0)
        return;
    distrust(state, recording);
    if (settings.proofs == PROOFS_ON)
        count_unchecked(UNCHECKED_COMMANDS,
                        "a descriptor was written between a command's recording and its submission",
                        stale);
}

static void report_destroyed(struct reader *reader, const struct execution *execution,
                             const struct proved_command *proved,
                             const struct spvd_premise *premise)
{
    const struct spvd_site_table *table = shader_table(proved->shader);
    const struct spvd_site *site = spvd_site_at(table, premise->site);
    struct spvd_report report = {
        .struct_size = sizeof(report),
        .kind = SPVD_REPORT_DESCRIPTOR_DESTROYED,
        .severity = SPVD_SEVERITY_ERROR,
        .count = 1,
        .shader_id = table->shader_id,
        .stage = proved->model,
        .invocation = { SPVD_UNKNOWN_ID, SPVD_UNKNOWN_ID, SPVD_UNKNOWN_ID },
        .access = site->access,
        .text = "it was destroyed after the command was recorded, and before its work had ended",
        .set = premise->set,
        .binding = premise->binding,
        .index = proved->reliance.broken_index,
        .table = table,
        .site = site,
        .variable = spvd_variable_at(table, premise->variable),
    };
    struct set_snapshot sets[SPVD_MAX_SETS] = { { 0 } };
    sets[premise->set] = proved->set;
    const struct action action = { .name = proved->name,
                                   .label = proved->label,
                                   .recorded = proved->recorded,
                                   .sets = sets,
                                   .executable = proved->pipeline,
                                   .number = proved->number,
                                   .set_count = SPVD_MAX_SETS };
    drain_publish(reader, execution, &action, &report);
}

void proved_finish(struct reader *reader, const struct execution *execution)
{
    struct state *state = reader->state;
    struct recording *recording = execution->run.recording;
    struct proved_command *oldest = NULL;
    pthread_mutex_lock(&state->lock);
    for (struct proved_command *each; (each = recording->proved);) {
        const struct spvd_premise *broken = each->reliance.broken;
        recording->proved = each->next;
        reliance_end(state, &each->reliance);
        if (broken) {
            each->reliance.premises = broken;
            each->next = oldest;
            oldest = each;
        }
    }
    pthread_mutex_unlock(&state->lock);
    if (oldest)
        distrust(state, recording);
    for (; oldest && settings.proofs == PROOFS_ON; oldest = oldest->next)
        report_destroyed(reader, execution, oldest, oldest->reliance.premises);
}
