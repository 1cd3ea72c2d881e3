#include "explain.h"

#include "client/layer/core/hash.h"
#include "client/layer/shaders/excerpts.h"
#include "client/layer/shaders/shaders.h"
#include "common/macros.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* What keeps a dependency from ordering the two. */
enum lack {
    LACKS_REGION = 0x1,
    LACKS_SOURCE_STAGE = 0x2,
    LACKS_SOURCE_ACCESS = 0x4,
    LACKS_DESTINATION_STAGE = 0x8,
    LACKS_DESTINATION_ACCESS = 0x10,
};

static enum spvd_hazard_kind kind_of(const struct hazard *hazard)
{
    return !(hazard->earlier->access.flags & ACCESS_WRITES) ? SPVD_WRITE_AFTER_READ
           : hazard->later->access.flags & ACCESS_WRITES    ? SPVD_WRITE_AFTER_WRITE
                                                            : SPVD_READ_AFTER_WRITE;
}

/* A transition's own barrier stands for its side. */
static unsigned lacks_of(const struct hazard *hazard, const struct dependency *by,
                         uint64_t position)
{
    const struct access *earlier = &hazard->earlier->access, *later = &hazard->later->access;
    const enum spvd_hazard_kind kind = kind_of(hazard);
    const bool is_execution = kind == SPVD_WRITE_AFTER_READ;
    unsigned lacks =
        is_execution || regions_overlap(&by->region, &hazard->where) ? 0 : LACKS_REGION;
    if (position != hazard->earlier->position) {
        const uint64_t stages =
            is_execution || is_transition(earlier) ? by->first.stages : by->first.named;
        lacks |= stages & earlier->stages ? 0 : LACKS_SOURCE_STAGE;
        lacks |= is_execution || !earlier->types || by->first.accesses & earlier->types
                     ? 0
                     : LACKS_SOURCE_ACCESS;
    }
    if (position != hazard->later->position) {
        const bool reads = kind == SPVD_READ_AFTER_WRITE;
        lacks |= (reads ? by->second.named : by->second.stages) & later->stages
                     ? 0
                     : LACKS_DESTINATION_STAGE;
        lacks |= !reads || by->second.accesses & later->types ? 0 : LACKS_DESTINATION_ACCESS;
    }
    return lacks;
}

static void name_step(char *text, size_t size, const struct step *step, const struct access *access)
{
    name_command(text, size, step->name,
                 access && is_transition(access) ? "'s layout transition" : "", step->is_action,
                 step->number);
}

static void append(char *text, const char *first, const char *second)
{
    const size_t length = strlen(text);
    snprintf(text + length, NOTE_SIZE - length, "%s%s", first, second);
}

static void list_lacks(char *text, const struct hazard *hazard, unsigned lacks)
{
    const struct access *earlier = &hazard->earlier->access, *later = &hazard->later->access;
    const char *const parts[][2] = {
        { "this part of the resource", "" },
        { "the source stage ", stage_name(earlier->stages) },
        { "the source access ", access_name(earlier->types) },
        { "the destination stage ", stage_name(later->stages) },
        { "the destination access ", access_name(later->types) },
    };
    if (!lacks)
        append(text, " waits for an event that is not set after the earlier command", "");
    for (unsigned i = 0, said = 0; i < ARRAY_LEN(parts); i++) {
        if (!(lacks >> i & 1))
            continue;
        append(text, said++ ? ", and " : " leaves out ", "");
        append(text, parts[i][0], parts[i][1]);
    }
}

/* Of the dependencies between the two, that which comes nearest to ordering them. */
static void explain(char text[NOTE_SIZE], const struct timeline *timeline,
                    const struct hazard *hazard)
{
    const uint64_t first = hazard->earlier->position, last = hazard->later->position;
    const uint32_t lane = timeline_at(timeline, last)->batch->lane;
    const struct step *nearest = NULL;
    unsigned fewest = 0;
    if (timeline_at(timeline, first)->batch->lane != lane) {
        snprintf(text, NOTE_SIZE, "they run on two queues, and no semaphore orders their stages");
        return;
    }
    for (uint64_t position = first; position <= last; position++) {
        const struct entry *entry = timeline_at(timeline, position);
        if (entry->batch->lane != lane || !entry->step || entry->step->kind == STEP_SET_EVENT)
            continue;
        for (const struct dependency *each = entry->step->dependencies; each; each = each->next) {
            const unsigned lacks = lacks_of(hazard, each, position);
            /* An empty second scope is that of a render pass's implicit dependency. */
            if ((each->second.named || each->first.named != UINT64_MAX) &&
                (!nearest || __builtin_popcount(lacks) < __builtin_popcount(fewest))) {
                nearest = entry->step;
                fewest = lacks;
            }
        }
    }
    if (!nearest) {
        snprintf(text, NOTE_SIZE, "no barrier lies between them");
        return;
    }
    char name[NAME_SIZE];
    name_step(name, sizeof(name), nearest, NULL);
    snprintf(text, NOTE_SIZE, "the nearest barrier (%s)", name);
    list_lacks(text, hazard, fewest);
}

/* Only actions have numbers, and a command buffer may have many transfers of one name. */
static void tell_transfers_apart(char *text, const struct timeline *timeline,
                                 const struct placed_access *placed, const char *which)
{
    const struct entry *entry = timeline_at(timeline, placed->position);
    if (!(placed->access.types & (ACCESS(TRANSFER_READ) | ACCESS(TRANSFER_WRITE))))
        return;
    uint32_t count = 0, place = 0;
    for (const struct step *step = entry->run->recording->steps; step; step = step->next) {
        count += step->name && strcmp(step->name, entry->step->name) == 0;
        place = step == entry->step ? count : place;
    }
    char part[NAME_SIZE];
    snprintf(part, sizeof(part), "; the %s is %s %" PRIu32 " of %" PRIu32 " in its command buffer",
             which, entry->step->name, place, count);
    if (count > 1)
        append(text, part, "");
}

static void name_side(char *text, const struct access *access, bool has_types)
{
    append(text, stage_name(access->stages), "");
    if (has_types && access->types) {
        append(text, " (", access_name(access->types));
        append(text, ")", "");
    }
}

static void prescribe(char text[NOTE_SIZE], const struct timeline *timeline,
                      const struct hazard *hazard)
{
    const bool shares_lane = timeline_at(timeline, hazard->earlier->position)->batch->lane ==
                             timeline_at(timeline, hazard->later->position)->batch->lane;
    const bool has_types = shares_lane && kind_of(hazard) != SPVD_WRITE_AFTER_READ;
    const bool follows_transition = shares_lane && is_transition(&hazard->earlier->access);
    const bool precedes_transition = shares_lane && is_transition(&hazard->later->access);
    const struct access *transition =
        follows_transition ? &hazard->earlier->access : &hazard->later->access;
    snprintf(text, NOTE_SIZE, "%s",
             !shares_lane                                      ? "a semaphore"
             : transition->flags & ACCESS_IS_BETWEEN_SUBPASSES ? "a subpass dependency"
             : is_of_render_pass(transition)                   ? "an external subpass dependency"
             : follows_transition || precedes_transition       ? "make the transition's barrier go"
                                                               : "a barrier");
    if (!follows_transition) {
        append(text, " from ", "");
        name_side(text, &hazard->earlier->access, has_types);
    }
    if (!precedes_transition) {
        append(text, " to ", "");
        name_side(text, &hazard->later->access, has_types);
    }
}

static void append_interval(char *text, const char *unit, uint64_t first, uint64_t end)
{
    char part[NAME_SIZE];
    if (end - first > 1)
        snprintf(part, sizeof(part), "%ss %" PRIu64 " to %" PRIu64, unit, first, end - 1);
    else
        snprintf(part, sizeof(part), "%s %" PRIu64, unit, first);
    append(text, *text ? ", " : "", part);
}

static void describe_range(char text[NOTE_SIZE], const struct hazard *hazard)
{
    static const char *const units[AXES] = { "level", "layer", "row", "column" };
    const struct access *access = &hazard->later->access;
    const struct region *common = &hazard->common;
    *text = '\0';
    if (access->kind == OBJECT_BUFFER) {
        append_interval(text, "byte", common->first - access->owner, common->end - access->owner);
        return;
    }
    for (int i = 0; i < AXES; i++)
        if (common->along[i].end != UINT32_MAX)
            append_interval(text, units[i], common->along[i].first, common->along[i].end);
}

static const struct spvd_site *site_of(const struct spvd_access_note *note,
                                       const struct shader **shader)
{
    *shader =
        note ? shader_find((uint64_t)note->source.shader[1] << 32 | note->source.shader[0]) : NULL;
    const uint32_t number = note ? note->source.item % (1U << SPVD_ITEM_FORM_SHIFT) : 0;
    return *shader ? spvd_site_at(shader_table(*shader), number) : NULL;
}

static void add_other_line(struct context *context, const struct spvd_access_note *note)
{
    const struct shader *shader;
    const struct spvd_site *site = site_of(note, &shader);
    if (site && site->line)
        snprintf(context_add_note(context, "other_location"), NOTE_SIZE, "%s:%" PRIu32,
                 spvd_site_string(shader_table(shader), site->file), site->line);
}

static void describe(struct context *context, struct state *state, const struct timeline *timeline,
                     const struct hazard *hazard, const struct finding *finding)
{
    const struct entry *earlier = timeline_at(timeline, hazard->earlier->position);
    const struct entry *later = timeline_at(timeline, hazard->later->position);
    const struct access *access = &hazard->later->access;
    const struct resource *resource = FIND(state, access->kind, access->handle);
    const char *label;
    context_clear(context);
    name_step(context_add_note(context, "action"), NOTE_SIZE, later->step, access);
    name_step(context_add_note(context, "other_action"), NOTE_SIZE, earlier->step,
              &hazard->earlier->access);
    if (hazard->later->note)
        add_other_line(context, hazard->earlier->note);
    if (labels_list(earlier->step->label, earlier->run->primary_label, earlier->run->queue_labels,
                    &label, 1))
        snprintf(context_add_note(context, "other_label"), NOTE_SIZE, "%s", label);
    context_add_object(context, "resource", resource ? &resource->object : NULL);
    if (!resource || !resource->object.name)
        snprintf(context_add_note(context, "resource"), NOTE_SIZE, "%s 0x%" PRIx64,
                 access->kind == OBJECT_BUFFER ? "VkBuffer" : "VkImage", access->handle);
    describe_range(context_add_note(context, "range"), hazard);
    prescribe(context_add_note(context, "fix"), timeline, hazard);
    const uint32_t action = later->step->action;
    context_add_command(context, state, later->run, later->step->label,
                        action != NO_ACTION ? &later->run->recording->actions[action] : NULL);
    context->appendix.recorded = later->step->recorded;
    context->appendix.other_recorded = earlier->step->recorded;
    context->appendix.resource = lifetime_of(resource);
    if (finding->report.table)
        context_add_module(context, finding);
}

/* The line is the later command's if it has one. */
static struct finding finding_of(const struct timeline *timeline, const struct hazard *hazard)
{
    const struct spvd_access_note *note =
        hazard->later->note ? hazard->later->note : hazard->earlier->note;
    const struct shader *shader;
    struct finding finding = {
        .report = { .struct_size = sizeof(finding.report),
                    .kind = SPVD_REPORT_MISSING_BARRIER,
                    .count = 1,
                    .what = kind_of(hazard),
                    .site = site_of(note, &shader),
                    .severity = hazard->is_warning ? SPVD_SEVERITY_WARNING : SPVD_SEVERITY_ERROR },
        .module_name = "",
    };
    const char *names[] = { timeline_at(timeline, hazard->earlier->position)->step->name,
                            timeline_at(timeline, hazard->later->position)->step->name };
    finding.resource = hash_bytes(names[0], strlen(names[0]),
                                  hash_bytes(names[1], strlen(names[1]), finding.report.what));
    if (!note || !finding.report.site) {
        finding.module_hash = finding.resource;
        return finding;
    }
    struct spvd_report *report = &finding.report;
    report->table = shader_table(shader);
    report->shader_id = report->table->shader_id;
    report->stage = note->source.stage;
    report->access = report->site->access;
    memcpy(report->invocation, note->source.invocation, sizeof(report->invocation));
    finding.module_hash = shader->hash;
    finding.module_name = shader->name;
    return finding;
}

void hazard_report(struct state *state, struct messengers *messengers,
                   const struct timeline *timeline, const struct hazard *hazard)
{
    struct finding finding = finding_of(timeline, hazard);
    const struct access *access = &hazard->later->access;
    struct context context;
    if (reporter_suppresses_site(&finding))
        return;
    pthread_mutex_lock(&state->lock);
    finding.resource ^= resource_identity(FIND(state, access->kind, access->handle));
    describe(&context, state, timeline, hazard, &finding);
    pthread_mutex_unlock(&state->lock);
    if (reporter_suppresses_command(&finding, &context) || reporter_counts_repeat(&finding))
        return;
    char text[NOTE_SIZE];
    explain(text, timeline, hazard);
    tell_transfers_apart(text, timeline, hazard->earlier, "earlier");
    tell_transfers_apart(text, timeline, hazard->later, "later");
    if (finding.report.site && !hazard->later->note)
        append(text, "; the line is the earlier command's", "");
    if (hazard->is_warning)
        append(text,
               "; the write is to a part of the level, and which texels are read is not known", "");
    finding.report.text = text;
    context.appendix.instructions = excerpt_for(&finding);
    reporter_publish(messengers, &finding, &context);
}
