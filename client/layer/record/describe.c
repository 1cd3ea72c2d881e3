#include "describe.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void name_command(char *text, size_t size, const char *name, const char *part, bool is_action,
                  uint32_t number)
{
    if (is_action)
        snprintf(text, size, "%s #%" PRIu32, name, number);
    else if (number > 0)
        snprintf(text, size, "%s%s, after #%" PRIu32, name, part, number - 1);
    else
        snprintf(text, size, "%s%s", name, part);
}

void context_add_object(struct context *context, const char *role, const struct object *object)
{
    if (!object)
        return;
    char *value = object->name ? context_add_note(context, role) : NULL;
    if (value)
        snprintf(value, NOTE_SIZE, "%s", object->name);
    context->objects[context->object_count++] = (VkDebugUtilsObjectNameInfoEXT){
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
        .objectType = object_type(object->kind),
        .objectHandle = object->handle,
        .pObjectName = value,
    };
}

static void add_labels(struct context *context, const struct run *run, const struct label *label)
{
    const char *texts[MOST_LABELS];
    uint32_t count = labels_list(label, run->primary_label, run->queue_labels, texts, MOST_LABELS);
    char *path = count ? context_add_note(context, "labels") : NULL;
    size_t length = 0;
    for (uint32_t i = 0; i < count; i++) {
        const char *text = texts[count - 1 - i];
        context->labels[i] = (VkDebugUtilsLabelEXT){
            .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
            .pLabelName = text,
        };
        snprintf(path + length, NOTE_SIZE - length, "%s%s", i ? " > " : "", text);
        length = strlen(path);
    }
    context->label_count = count;
}

void context_add_command(struct context *context, struct state *state, const struct run *run,
                         const struct label *label, const struct action *action)
{
    add_labels(context, run, label);
    context_add_object(context, "command_buffer",
                       FIND(state, OBJECT_COMMAND_BUFFER, (uintptr_t)run->recording->handle));
    context_add_object(context, "queue", FIND(state, OBJECT_QUEUE, (uintptr_t)run->queue));
    if (action)
        context_add_object(context, "pipeline",
                           FIND(state, action->of_shader_objects ? OBJECT_SHADER : OBJECT_PIPELINE,
                                action->executable));
}
