/* Turns what shaders wrote into reports that speak of the program's own objects. */
#include "common/macros.h"
#include "mismatch.h"
#include "recording.h"
#include "reporter.h"
#include "sets.h"
#include "shaders.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { NOTE_SIZE = 512 };

struct drain {
    struct device *device;
    const struct recording *recording;
    const struct execution *execution;
};

struct description {
    struct context context;
    char values[MOST_NOTES][NOTE_SIZE];
};

/* Returns the room for the note's value. */
static char *add_note(struct description *description, const char *name)
{
    size_t at = description->context.note_count++;
    description->context.notes[at] = (struct spvd_note){ name, description->values[at] };
    return description->values[at];
}

/* An object without a name goes only to messengers. */
static void add_object(struct device *device, struct description *description, const char *role,
                       VkObjectType type, uint64_t handle)
{
    struct context *context = &description->context;
    const char *name = name_of(device, type, handle);
    char *value = name ? add_note(description, role) : NULL;
    if (value)
        snprintf(value, NOTE_SIZE, "%s", name);
    context->objects[context->object_count++] = (VkDebugUtilsObjectNameInfoEXT){
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
        .objectType = type,
        .objectHandle = handle,
        .pObjectName = value,
    };
}

static void add_labels(struct description *description, const struct label *outer,
                       const struct label *inner)
{
    const char *texts[MOST_LABELS];
    uint32_t count = 0;
    for (; inner && count < MOST_LABELS; inner = inner->outer)
        texts[count++] = inner->text;
    for (; outer && count < MOST_LABELS; outer = outer->outer)
        texts[count++] = outer->text;
    char *path = count ? add_note(description, "labels") : NULL;
    size_t length = 0;
    for (uint32_t i = 0; i < count; i++) {
        const char *text = texts[count - 1 - i];
        description->context.labels[i] = (VkDebugUtilsLabelEXT){
            .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
            .pLabelName = text,
        };
        snprintf(path + length, NOTE_SIZE - length, "%s%s", i ? " > " : "", text);
        length = strlen(path);
    }
    description->context.label_count = count;
}

static const struct seen_set *seen_set_of(const struct action *action,
                                          const struct spvd_report *report)
{
    bool known = action && report->variable && report->set < action->set_count;
    return known ? &action->sets[report->set] : NULL;
}

/* NULL if the set has been freed since. */
static struct set *live_set(struct device *device, const struct seen_set *seen)
{
    struct set *set = seen ? FIND(device, OBJECT_SET, seen->handle) : NULL;
    return set && set->serial == seen->serial ? set : NULL;
}

static void add_descriptor(struct device *device, struct description *description,
                           const struct action *action, const struct spvd_report *report)
{
    struct set *set = live_set(device, seen_set_of(action, report));
    if (!set)
        return;
    add_object(device, description, "descriptor_set", VK_OBJECT_TYPE_DESCRIPTOR_SET,
               KEY(set->handle));
    const struct descriptor *descriptor = set_descriptor(set, report->binding, report->index);
    const struct resource *resource = descriptor ? descriptor->resource.resource : NULL;
    if (!resource)
        return;
    /* Programs tend to name images and buffers, and not their views. */
    if (!name_of(device, resource_object_type(resource), resource->handle) &&
        resource->parent.resource && resource->parent.resource->traits.kind != OBJECT_MEMORY)
        resource = resource->parent.resource;
    add_object(device, description, "resource", resource_object_type(resource), resource->handle);
}

static void describe(const struct drain *drain, const struct action *action,
                     const struct spvd_report *report, struct description *description)
{
    struct device *device = drain->device;
    snprintf(add_note(description, "action"), NOTE_SIZE, "%s #%" PRIu32, action->name,
             action->number);
    add_labels(description, drain->execution->outer_label, action->label);
    add_object(device, description, "command_buffer", VK_OBJECT_TYPE_COMMAND_BUFFER,
               (uintptr_t)drain->recording->handle);
    add_object(device, description, "queue", VK_OBJECT_TYPE_QUEUE,
               (uintptr_t)drain->execution->queue);
    add_object(device, description, "pipeline",
               action->of_shader_objects ? VK_OBJECT_TYPE_SHADER_EXT : VK_OBJECT_TYPE_PIPELINE,
               action->program);
    const struct shader *shader = shader_find(report->shader_id);
    if (shader && *shader->name)
        snprintf(add_note(description, "module"), NOTE_SIZE, "%s", shader->name);
    if (shader)
        snprintf(add_note(description, "hash"), NOTE_SIZE, "%016" PRIx64, shader->hash);
    add_descriptor(device, description, action, report);
    if ((report->kind == SPVD_REPORT_ADDRESS_RANGE ||
         report->kind == SPVD_REPORT_ADDRESS_ALIGNMENT) &&
        !ranges_describe(device, report->address, add_note(description, "nearest_buffer"),
                         NOTE_SIZE))
        description->context.note_count--;
}

static void publish(const struct drain *drain, const struct action *action,
                    const struct spvd_report *report)
{
    if (reporter_absorb(report))
        return;
    struct description description;
    description.context = (struct context){ 0 };
    if (action) {
        pthread_mutex_lock(&drain->device->state_lock);
        describe(drain, action, report, &description);
        pthread_mutex_unlock(&drain->device->state_lock);
    }
    reporter_publish(drain->device->instance, report, &description.context);
}

static struct traits traits_seen(struct device *device, const struct seen_set *seen,
                                 const struct spvd_report *report)
{
    struct traits traits = { 0 };
    if (seen && seen->pushed) {
        uint32_t position = shape_find(seen->shape, report->binding);
        if (position < seen->shape->binding_count &&
            report->index < spvd_binding_entries(&seen->shape->bindings[position]))
            traits = seen->pushed[seen->shape->extras[position].first + report->index];
        return traits;
    }
    pthread_mutex_lock(&device->state_lock);
    struct set *set = live_set(device, seen);
    const struct descriptor *descriptor =
        set ? set_descriptor(set, report->binding, report->index) : NULL;
    if (descriptor && descriptor->resource.resource)
        traits = descriptor->resource.resource->traits;
    pthread_mutex_unlock(&device->state_lock);
    return traits;
}

static void check_use(const struct drain *drain, const struct action *action,
                      const struct spvd_report *use)
{
    struct traits traits = traits_seen(drain->device, seen_set_of(action, use), use);
    char text[NOTE_SIZE];
    if (!use->variable || !describe_mismatch(use->variable, traits, text, sizeof(text)))
        return;
    struct spvd_report mismatch = *use;
    mismatch.kind = SPVD_REPORT_DESCRIPTOR_MISMATCH;
    mismatch.count = 1;
    mismatch.text = text;
    publish(drain, action, &mismatch);
}

static void on_report(void *user, const struct spvd_report *report)
{
    const struct drain *drain = user;
    const struct action *action =
        report->kind == SPVD_REPORT_DROPPED ? NULL : &drain->recording->actions[report->command];
    publish(drain, action, report);
    if (report->kind == SPVD_REPORT_DESCRIPTOR_USED)
        check_use(drain, action, report);
}

static const struct spvd_site_table *find_table(void *user, uint64_t shader_id, uint32_t command)
{
    const struct drain *drain = user;
    const struct shader *shader = shader_find(shader_id);
    return shader && command < drain->recording->action_count ? shader_table(shader) : NULL;
}

void recording_drain(struct device *device, struct recording *recording, struct block *output,
                     const struct execution *execution)
{
    struct drain drain = { device, recording, execution };
    struct spvd_decoder decoder = {
        .struct_size = sizeof(decoder),
        .user = &drain,
        .find_table = find_table,
        .report = on_report,
    };
    spvd_output_drain(output->bytes, recording->output_size, &decoder);
}
