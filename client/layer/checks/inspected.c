#include "inspected.h"

#include "client/layer/core/hash.h"
#include "client/layer/report/unchecked.h"
#include "client/layer/state/build_digests.h"
#include "common/macros.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const struct meaning {
    enum spvd_report_kind kind;
    uint32_t what;
} meanings[] = {
    [FOUND_PAST_BUFFER] = { SPVD_REPORT_INDIRECT_ARGUMENTS, SPVD_ARGUMENTS_PAST_BUFFER },
    [FOUND_DRAW_COUNT] = { SPVD_REPORT_INDIRECT_ARGUMENTS, SPVD_DRAW_COUNT },
    [FOUND_FIRST_INSTANCE] = { SPVD_REPORT_INDIRECT_ARGUMENTS, SPVD_FIRST_INSTANCE },
    [FOUND_LAUNCH_X] = { SPVD_REPORT_INDIRECT_ARGUMENTS, SPVD_LAUNCH_X },
    [FOUND_LAUNCH_Y] = { SPVD_REPORT_INDIRECT_ARGUMENTS, SPVD_LAUNCH_Y },
    [FOUND_LAUNCH_Z] = { SPVD_REPORT_INDIRECT_ARGUMENTS, SPVD_LAUNCH_Z },
    [FOUND_LAUNCH_TOTAL] = { SPVD_REPORT_INDIRECT_ARGUMENTS, SPVD_LAUNCH_TOTAL },
    [FOUND_PAST_INDICES] = { SPVD_REPORT_INDEX_BOUNDS, 0 },
    [FOUND_BUILD_INDEX] = { SPVD_REPORT_BUILD_INPUT, SPVD_BUILD_INDEX },
    [FOUND_BUILD_BOX] = { SPVD_REPORT_BUILD_INPUT, SPVD_BUILD_BOX },
    [FOUND_BUILD_TRANSFORM] = { SPVD_REPORT_BUILD_INPUT, SPVD_BUILD_TRANSFORM },
    [FOUND_BUILD_REFERENCE] = { SPVD_REPORT_BUILD_INPUT, SPVD_BUILD_REFERENCE },
    [FOUND_COPY_SOURCE] = { SPVD_REPORT_INDIRECT_COPY, SPVD_COPY_SOURCE },
    [FOUND_COPY_DESTINATION] = { SPVD_REPORT_INDIRECT_COPY, SPVD_COPY_DESTINATION },
    [FOUND_COPY_ALIGNMENT] = { SPVD_REPORT_INDIRECT_COPY, SPVD_COPY_ALIGNMENT },
    [FOUND_COPY_ROW_LENGTH] = { SPVD_REPORT_INDIRECT_COPY, SPVD_COPY_ROW_LENGTH },
    [FOUND_COPY_IMAGE_HEIGHT] = { SPVD_REPORT_INDIRECT_COPY, SPVD_COPY_IMAGE_HEIGHT },
    [FOUND_DEPTH] = { SPVD_REPORT_DEPTH_RANGE, 0 },
    [FOUND_DEAD_ENTRY] = { SPVD_REPORT_BUILD_INPUT, SPVD_BUILD_ADDRESS },
    [FOUND_DEAD_VERTEX] = { SPVD_REPORT_BUILD_INPUT, SPVD_BUILD_ADDRESS },
    [FOUND_UPDATE_DESCRIPTION] = { SPVD_REPORT_BUILD_INPUT, SPVD_BUILD_UPDATE_GEOMETRY },
    [FOUND_UPDATE_INDICES] = { SPVD_REPORT_BUILD_INPUT, SPVD_BUILD_UPDATE_INDICES },
    [FOUND_UPDATE_ACTIVITY] = { SPVD_REPORT_BUILD_INPUT, SPVD_BUILD_UPDATE_ACTIVITY },
};

static double float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof(value));
    return value;
}

/* The entry is the number of a digest. */
static const char *spell_update(char text[NOTE_SIZE], struct job_finding found,
                                uint32_t geometry_count)
{
    const uint64_t step = geometries_a_digest(geometry_count), first = found.entry * step;
    const uint64_t last = MIN(first + step, geometry_count) - 1;
    if (first == last)
        snprintf(text, NOTE_SIZE, "in geometry %" PRIu64, first);
    else
        snprintf(text, NOTE_SIZE, "among geometries %" PRIu64 " to %" PRIu64, first, last);
    const size_t length = strlen(text);
    if (found.fault == FOUND_UPDATE_ACTIVITY)
        snprintf(text + length, NOTE_SIZE - length,
                 "; inactive: %" PRIu32 " in the build, %" PRIu32 " in the update", found.limit,
                 found.value);
    return text;
}

/* For the kinds that have no fields for their figures. Returns the text, or NULL. */
static const char *spell(char text[NOTE_SIZE], const struct inspection *inspection,
                         struct job_finding found)
{
    const uint64_t wide = (uint64_t)found.limit << 32 | found.value;
    switch (found.fault) {
    case FOUND_BUILD_INDEX:
        snprintf(text, NOTE_SIZE, "vertex %" PRIu32 ", where maxVertex is %" PRIu32, found.value,
                 found.limit);
        return text;
    case FOUND_BUILD_BOX:
        snprintf(text, NOTE_SIZE, "one side goes from %g to %g", float_of(found.value),
                 float_of(found.limit));
        return text;
    case FOUND_BUILD_TRANSFORM:
        return "its determinant is 0";
    case FOUND_BUILD_REFERENCE:
    case FOUND_COPY_SOURCE:
    case FOUND_COPY_DESTINATION:
    case FOUND_COPY_ALIGNMENT:
        snprintf(text, NOTE_SIZE, "it has 0x%" PRIx64, wide);
        return text;
    case FOUND_COPY_ROW_LENGTH:
    case FOUND_COPY_IMAGE_HEIGHT:
        snprintf(text, NOTE_SIZE, "%" PRIu32 ", where the extent is %" PRIu32, found.value,
                 found.limit);
        return text;
    case FOUND_DEAD_ENTRY:
    case FOUND_DEAD_VERTEX:
        snprintf(text, NOTE_SIZE, "it reads %sat 0x%" PRIx64,
                 found.fault == FOUND_DEAD_VERTEX ? "a vertex " : "", wide);
        return text;
    case FOUND_UPDATE_INDICES:
    case FOUND_UPDATE_ACTIVITY:
        return spell_update(text, found, inspection->geometry_count);
    case FOUND_DEPTH:
        snprintf(text, NOTE_SIZE, "it is %g", float_of(found.value));
        return text;
    default:
        return NULL;
    }
}

static void describe(struct context *context, struct state *state, const struct run *run,
                     const struct inspection *inspection, struct job_finding found,
                     const struct resource *resource)
{
    context_clear(context);
    name_command(context_add_note(context, "action"), NOTE_SIZE, inspection->name, "",
                 inspection->is_action, inspection->number);
    if (found.fault > FOUND_DRAW_COUNT && !inspection->structure &&
        (inspection->job || found.entry > 0))
        snprintf(context_add_note(context, "entry"), NOTE_SIZE, "%" PRIu32, found.entry);
    const struct action action = { .executable = inspection->executable,
                                   .of_shader_objects = inspection->of_shader_objects };
    context_add_command(context, state, run, inspection->label, &action);
    context_add_object(context, "resource", resource ? &resource->object : NULL);
    context->appendix.recorded = inspection->recorded;
    context->appendix.resource = lifetime_of(resource);
}

static struct resource *resource_at_fault(struct state *state, const struct inspection *inspection,
                                          uint32_t fault)
{
    if (inspection->structure)
        return FIND(state, OBJECT_ACCELERATION_STRUCTURE, inspection->structure);
    return FIND(state, OBJECT_BUFFER,
                fault == FOUND_PAST_INDICES  ? inspection->indices
                : fault == FOUND_DEAD_VERTEX ? inspection->vertices
                                             : inspection->buffer);
}

/* A fault is one kind of failure, of one kind of command, on one resource. */
static void report(struct state *state, struct messengers *messengers, const struct run *run,
                   const struct inspection *inspection, struct job_finding found)
{
    const struct meaning meaning = meanings[found.fault];
    const bool is_robust = found.fault == FOUND_PAST_INDICES && inspection->has_robust_indices;
    char text[NOTE_SIZE];
    struct finding finding = {
        .report = { .struct_size = sizeof(finding.report),
                    .kind = meaning.kind,
                    .count = 1,
                    .offset = found.value,
                    .limit = found.limit,
                    .robust = is_robust,
                    .text = spell(text, inspection, found),
                    .what = meaning.what,
                    .severity = is_robust ? SPVD_SEVERITY_WARNING : SPVD_SEVERITY_ERROR },
        .module_hash = hash_bytes(inspection->name, strlen(inspection->name), found.fault),
        .module_name = "",
    };
    if (reporter_suppresses_site(&finding))
        return;
    struct context context;
    pthread_mutex_lock(&state->lock);
    struct resource *resource = resource_at_fault(state, inspection, found.fault);
    finding.resource = resource_identity(resource);
    describe(&context, state, run, inspection, found, resource);
    pthread_mutex_unlock(&state->lock);
    if (!reporter_suppresses_command(&finding, &context) && !reporter_counts_repeat(&finding))
        reporter_publish(messengers, &finding, &context);
}

/* A wild shader can reach a job, so nothing in it is trusted. */
static void report_job(struct state *state, struct messengers *messengers, const struct run *run,
                       const struct inspection *inspection)
{
    struct job *job = inspection->job;
    if (!job->faults)
        return;
    for (uint32_t i = 0; i < JOB_FINDINGS; i++) {
        const struct job_finding found = job->findings[i];
        job->findings[i].fault = 0;
        if (found.fault == FOUND_NOTHING_TO_COMPARE)
            count_unchecked(UNCHECKED_DETAILS, UPDATE_IS_NOT_COMPARED, 1);
        else if (found.fault > 0 && found.fault < ARRAY_LEN(meanings))
            report(state, messengers, run, inspection, found);
    }
    job->finding_count = job->faults = 0;
}

/* The device's memory may be slow to read, so jobs are looked at only after the alarm. */
void report_inspections(struct state *state, struct messengers *messengers, const struct run *run)
{
    const struct recording *recording = run->recording;
    const struct inspection *each;
    STAILQ_FOREACH(each, &recording->known_faults, link)
    report(state, messengers, run, each, each->known);
    uint32_t *alarm = recording->alarm.bytes;
    if (!alarm || !*alarm)
        return;
    *alarm = 0;
    STAILQ_FOREACH(each, &recording->inspections, link)
    report_job(state, messengers, run, each);
}
