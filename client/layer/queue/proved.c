#include "proved.h"

#include "client/layer/report/unchecked.h"
#include "client/layer/shaders/shaders.h"
#include "client/layer/state/sets.h"
#include "client/run/settings.h"

static void distrust(struct state *state, struct recording *recording)
{
    recording->has_stale_proofs = true;
    state->proofs.are_distrusted = true;
}

/* Only with proofs on did those commands run without their checks. */
static void void_proofs(struct state *state, struct recording *recording, const char *reason,
                        uint64_t command_count)
{
    distrust(state, recording);
    if (settings.proofs == PROOFS_ON)
        count_unchecked(UNCHECKED_COMMANDS, reason, command_count);
}

/* A reliance counts as one command, though later ones with the same needs may share it. */
static uint64_t count_stale(struct state *state, const struct reliance_log *log)
{
    uint64_t count = 0;
    if (state->proofs.change_count == log->changes_before)
        return 0;
    struct reliance_cursor cursor = { 0 };
    for (const struct reliance *each; (each = reliance_log_next(log, &cursor));) {
        struct set *set = set_find(state, each->set, each->set_serial);
        count += !each->broken && !(set && set_meets(set, each->needs));
    }
    return count;
}

/* Vulkan forbids both, but most drivers take them. A program that does one once will do it
 * again, so its later commands run checked. */
void proved_review(struct state *state, struct recording *recording)
{
    if (recording->has_spent_proofs) {
        void_proofs(state, recording,
                    "its command buffer was for one submission, and has had another", 1);
        return;
    }
    pthread_mutex_lock(&state->lock);
    const uint64_t stale = count_stale(state, &recording->reliances);
    pthread_mutex_unlock(&state->lock);
    if (stale != 0)
        void_proofs(state, recording,
                    "a descriptor was written, or its set freed, between a command's recording and "
                    "its submission",
                    stale);
}

static void report_destroyed(struct reader *reader, const struct execution *execution,
                             const struct reliance *reliance)
{
    const struct spvd_premise *premise = &reliance->broken->premise;
    const struct spvd_site_table *table = shader_table(reliance->broken->shader);
    const struct spvd_site *site = spvd_site_at(table, premise->site);
    struct spvd_report report = {
        .struct_size = sizeof(report),
        .kind = SPVD_REPORT_DESCRIPTOR_DESTROYED,
        .severity = SPVD_SEVERITY_ERROR,
        .count = 1,
        .shader_id = table->shader_id,
        .stage = reliance->broken->model,
        .invocation = { SPVD_UNKNOWN_ID, SPVD_UNKNOWN_ID, SPVD_UNKNOWN_ID },
        .access = site->access,
        .text = "it was destroyed after the command was recorded, and before its work had ended",
        .set = premise->set,
        .binding = premise->binding,
        .index = reliance->broken_index,
        .table = table,
        .site = site,
        .variable = spvd_variable_at(table, premise->variable),
    };
    struct set_snapshot sets[SPVD_MAX_SETS] = { { 0 } };
    sets[premise->set] = (struct set_snapshot){ reliance->set, reliance->set_serial,
                                                reliance->needs->interface, NULL };
    const struct action action = { .name = reliance->name,
                                   .label = reliance->label,
                                   .recorded = reliance->recorded,
                                   .sets = sets,
                                   .executable = reliance->needs->pipeline,
                                   .number = reliance->number,
                                   .set_count = SPVD_MAX_SETS };
    drain_publish(reader, execution, &action, &report);
}

void proved_finish(struct reader *reader, const struct execution *execution)
{
    struct state *state = reader->state;
    struct recording *recording = execution->run.recording;
    struct reliance_log *log = &recording->reliances;
    recording->has_spent_proofs = true;
    pthread_mutex_lock(&state->lock);
    const uint32_t linked_count = log->linked.count;
    reliance_log_clear(state, log);
    pthread_mutex_unlock(&state->lock);
    for (struct reliance_cursor cursor = { 0 }; cursor.count < linked_count;) {
        const struct reliance *reliance = reliance_log_step(log, &cursor);
        if (reliance->broken)
            distrust(state, recording);
        if (reliance->broken && settings.proofs == PROOFS_ON)
            report_destroyed(reader, execution, reliance);
    }
}
