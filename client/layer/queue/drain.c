#include "drain.h"

#include "client/layer/report/reporter.h"
#include "client/layer/shaders/excerpts.h"
#include "client/layer/shaders/executables.h"
#include "client/layer/state/catalogue.h"
#include "client/layer/state/sets.h"
#include "client/run/suppressions.h"
#include "common/macros.h"

#include <stdlib.h>
#include <string.h>

struct drain {
    struct state *state;
    struct messengers *messengers;
    bool rules_name_commands;
    const struct execution *execution;
    struct output *output;
    bool provisional;
    bool was_crowded;
    uint32_t log_seen;
    uint64_t maybe_hidden; /* faults that were merged with others, and may have differed */
};

static void describe_command(const struct drain *drain, const struct action *action,
                             const struct finding *finding, struct context *context)
{
    context_clear(context);
    name_command(context_add_note(context, "action"), NOTE_SIZE, action->name, "", true,
                 action->number);
    context_add_command(context, drain->state, &drain->execution->run, action->label, action);
    context_add_module(context, finding);
}

/* What a report's descriptor holds. Any of it may be NULL. */
struct target {
    const struct set *set;
    struct resource *resource;
    struct descriptor_stacks stacks;
};

static struct target find_target(struct state *state, const struct action *action,
                                 const struct spvd_report *report)
{
    if (report->kind == SPVD_REPORT_VERTEX_BOUNDS && action->vertex_buffers)
        return (struct target){
            .resource = FIND(state, OBJECT_BUFFER,
                             action->vertex_buffers[report->index % SPVD_VERTEX_LOCATIONS])
        };
    if (report->entry)
        return (struct target){ NULL, catalogue_resource(state->catalogue, report->entry),
                                catalogue_stacks(state->catalogue, report->entry) };
    if (!report->variable || report->set >= action->set_count)
        return (struct target){ 0 };
    const struct set_snapshot *seen = &action->sets[report->set];
    if (seen->pushed) {
        uint32_t position = interface_find(seen->interface, report->binding);
        if (position >= seen->interface->binding_count ||
            report->index >= spvd_binding_entries(&seen->interface->bindings[position]))
            return (struct target){ 0 };
        struct pushed_resource pushed =
            seen->pushed[seen->interface->extras[position].first + report->index];
        return (struct target){ NULL,
                                FIND(state, pushed.kind, pushed.handle),
                                { .written = pushed.written } };
    }
    struct set *set = FIND(state, OBJECT_SET, seen->handle);
    if (!set || set->serial != seen->serial)
        return (struct target){ 0 };
    const struct descriptor *descriptor = set_descriptor(set, report->binding, report->index);
    struct target target = { set, .resource = descriptor ? descriptor->resource.resource : NULL };
    if (descriptor && set->stacks)
        target.stacks = set->stacks[descriptor - set->descriptors];
    return target;
}

static bool has_address(const struct spvd_report *report)
{
    return (report->kind == SPVD_REPORT_ADDRESS_RANGE ||
            report->kind == SPVD_REPORT_ADDRESS_ALIGNMENT) &&
           !report->null_pointer;
}

static uint64_t identify_resource(struct state *state, const struct spvd_report *report,
                                  struct target target)
{
    if (report->severity == SPVD_SEVERITY_NONE)
        return 0;
    if (has_address(report))
        return resource_identity(
            (struct resource *)ranges_overrun_buffer(&state->ranges, report->address));
    if (target.resource)
        return resource_identity(viewed_by(target.resource));
    /* Of a buffer that the layer cannot name, only the size is known. */
    return report->kind == SPVD_REPORT_BUFFER_BOUNDS ? report->limit : report->null_pointer;
}

/* Programs tend to name images and buffers, and to make and destroy views as they go. */
static void describe_resource(struct state *state, const struct spvd_report *report,
                              struct target target, struct context *context)
{
    const struct resource *resource = target.resource;
    if (resource && !resource->object.name)
        resource = viewed_by(target.resource);
    context_add_object(context, "descriptor_set", target.set ? &target.set->object : NULL);
    context_add_object(context, "resource", resource ? &resource->object : NULL);
    context->appendix.written = target.stacks.written;
    context->appendix.resource = target.stacks.resource.created
                                     ? target.stacks.resource
                                     : lifetime_of(viewed_by(target.resource));
    if (has_address(report) && !ranges_describe(&state->ranges, report->address,
                                                context_add_note(context, "nearest_buffer"),
                                                NOTE_SIZE, &context->appendix.resource))
        context->note_count--;
}

/* Returns whether the finding is new, and then describes it. Needs the state's lock. */
static bool examine(const struct drain *drain, const struct action *action, struct finding *finding,
                    struct context *context)
{
    struct state *state = drain->state;
    if (drain->rules_name_commands && finding->report.kind != SPVD_REPORT_DESCRIPTOR_USED) {
        describe_command(drain, action, finding, context);
        if (reporter_suppresses_command(finding, context))
            return false;
    }
    struct target target = find_target(state, action, &finding->report);
    finding->resource = identify_resource(state, &finding->report, target);
    if (reporter_counts_repeat(finding))
        return false;
    describe_command(drain, action, finding, context);
    describe_resource(state, &finding->report, target, context);
    context->appendix.recorded = action->recorded;
    if (finding->report.severity == SPVD_SEVERITY_NONE)
        context->appendix = (struct appendix){ 0 };
    return true;
}

/* Whether a fault that shares its slot may stand for another that would have been reported. */
static bool may_hide_others(const struct drain *drain, const struct finding *finding,
                            struct context *context)
{
    const struct spvd_report *report = &finding->report;
    if (!drain->rules_name_commands)
        return report->variable || has_address(report);
    const struct recording *recording = drain->execution->run.recording;
    for (uint32_t i = 0; i < recording->action_count; i++) {
        const struct action *action = &recording->actions[i];
        const struct executable *pipeline =
            action->of_shader_objects ? NULL
                                      : FIND(drain->state, OBJECT_PIPELINE, action->executable);
        if (!action->root || (pipeline && !pipeline->recipe &&
                              !(pipeline->shader_bits & shader_bit(report->shader_id))))
            continue;
        describe_command(drain, action, finding, context);
        if (!is_suppressed(report, context->notes, context->note_count))
            return true;
    }
    return false;
}

static void publish(struct drain *drain, const struct action *action,
                    const struct spvd_report *report)
{
    const struct shader *shader = shader_find(report->shader_id);
    struct finding finding = { *report, shader->hash, shader->name, 0, drain->provisional };
    /* The number in its root depends on how many commands before it were proved. */
    finding.report.command = action->number;
    if (report->kind == SPVD_REPORT_VERTEX_BOUNDS &&
        action->robust_inputs >> report->index % SPVD_VERTEX_LOCATIONS & 1) {
        finding.report.robust = true;
        finding.report.severity = SPVD_SEVERITY_WARNING;
    }
    if (report->kind != SPVD_REPORT_DESCRIPTOR_USED && reporter_suppresses_site(&finding))
        return;
    struct context context;
    pthread_mutex_lock(&drain->state->lock);
    if (report->merged && finding_is_error(&finding) && !drain->provisional) {
        drain->was_crowded = true;
        if (report->count > 1 && may_hide_others(drain, &finding, &context))
            drain->maybe_hidden += report->count - 1;
    }
    bool is_new = examine(drain, action, &finding, &context);
    pthread_mutex_unlock(&drain->state->lock);
    if (!is_new)
        return;
    context.appendix.instructions = excerpt_for(&finding);
    reporter_publish(drain->messengers, &finding, &context);
}

static void publish_dropped(struct drain *drain, const struct spvd_report *report)
{
    struct context context;
    context_clear(&context);
    drain->was_crowded |= report->severity == SPVD_SEVERITY_ERROR;
    reporter_publish(drain->messengers, &(struct finding){ .report = *report }, &context);
}

static void on_report(void *user, const struct spvd_report *report)
{
    struct drain *drain = user;
    if (report->kind == SPVD_REPORT_DROPPED) {
        if (!drain->provisional)
            publish_dropped(drain, report);
        return;
    }
    /* The log only grows, so what a peek has reported of it is its start. */
    bool is_logged = !spvd_report_is_fault(report->kind);
    if (is_logged && drain->log_seen++ < drain->output->log_reported)
        return;
    const struct action *action = &drain->execution->run.recording->actions[report->command];
    publish(drain, action, report);
    if (action->is_verified && report->site && report->site->flags & SPVD_SITE_PROVABLE &&
        !drain->provisional && !drain->execution->run.recording->has_stale_proofs) {
        struct spvd_report wrong = *report;
        wrong.kind = SPVD_REPORT_WRONG_PROOF;
        wrong.severity = SPVD_SEVERITY_ERROR;
        wrong.robust = false;
        wrong.text = spvd_report_kind_name(report->kind);
        publish(drain, action, &wrong);
    }
}

void drain_publish(struct reader *reader, const struct execution *execution,
                   const struct action *action, const struct spvd_report *report)
{
    struct drain drain = { reader->state, reader->messengers, reader->outputs.rules_name_commands,
                           .execution = execution };
    publish(&drain, action, report);
}

static const struct spvd_site_table *find_table(void *user, uint64_t shader_id, uint32_t command)
{
    const struct drain *drain = user;
    const struct shader *shader = shader_find(shader_id);
    const struct recording *recording = drain->execution->run.recording;
    return shader && command < recording->action_count && recording->actions[command].root
               ? shader_table(shader)
               : NULL;
}

static void decode(struct drain *drain, void *bytes)
{
    struct spvd_decoder decoder = {
        .struct_size = sizeof(decoder),
        .user = drain,
        .find_table = find_table,
        .report = on_report,
    };
    spvd_output_drain(bytes, drain->output->size, &decoder);
}

void drain_output(struct reader *reader, const struct execution *execution, struct output *output)
{
    struct drain drain = { reader->state, reader->messengers, reader->outputs.rules_name_commands,
                           execution, .output = output };
    decode(&drain, output->block->bytes);
    if (drain.maybe_hidden > 0)
        publish_dropped(&drain, &(struct spvd_report){ .struct_size = sizeof(struct spvd_report),
                                                       .kind = SPVD_REPORT_DROPPED,
                                                       .count = drain.maybe_hidden,
                                                       .severity = SPVD_SEVERITY_ERROR });
    if (drain.was_crowded)
        outputs_grow(&reader->outputs);
}

void peek_at_outputs(struct reader *reader, const struct execution *execution)
{
    for (struct output *output = execution->output; output; output = output->successor) {
        void *copy = output_copy_if_settled(&reader->outputs, output);
        struct drain drain = {
            reader->state, reader->messengers, reader->outputs.rules_name_commands, execution,
            output,        .provisional = true
        };
        if (copy)
            decode(&drain, copy);
        output->log_reported = MAX(output->log_reported, drain.log_seen);
        free(copy);
    }
}
