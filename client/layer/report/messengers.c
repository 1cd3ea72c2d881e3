#include "messengers.h"

#include <stdlib.h>
#include <string.h>

#define MESSAGE_TYPE VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT

struct messenger {
    TAILQ_ENTRY(messenger) link;
    uint64_t serial;
    VkDebugUtilsMessengerEXT handle;
    VkDebugUtilsMessengerCreateInfoEXT info;
};

struct message {
    STAILQ_ENTRY(message) link;
    VkDebugUtilsMessageSeverityFlagBitsEXT severity;
    VkDebugUtilsMessengerCallbackDataEXT data;
    VkDebugUtilsObjectNameInfoEXT objects[MOST_OBJECTS];
    VkDebugUtilsLabelEXT labels[MOST_LABELS];
    char *strings;
};

/* Copies out the first messenger after *found that wants the severity. */
static bool find_next(struct messengers *messengers,
                      VkDebugUtilsMessageSeverityFlagBitsEXT severity, struct messenger *found)
{
    pthread_mutex_lock(&messengers->lock);
    const struct messenger *m = TAILQ_FIRST(&messengers->list);
    while (m && (m->serial <= found->serial || !(m->info.messageSeverity & severity) ||
                 !(m->info.messageType & MESSAGE_TYPE)))
        m = TAILQ_NEXT(m, link);
    if (m)
        *found = *m;
    pthread_mutex_unlock(&messengers->lock);
    return m;
}

static bool copy_strings(struct message *message)
{
    const char **strings[2 + MOST_OBJECTS + MOST_LABELS] = { &message->data.pMessageIdName,
                                                             &message->data.pMessage };
    size_t count = 2, size = 0;
    for (uint32_t i = 0; i < message->data.objectCount; i++)
        if (message->objects[i].pObjectName)
            strings[count++] = &message->objects[i].pObjectName;
    for (uint32_t i = 0; i < message->data.cmdBufLabelCount; i++)
        if (message->labels[i].pLabelName)
            strings[count++] = &message->labels[i].pLabelName;
    for (size_t i = 0; i < count; i++)
        size += strlen(*strings[i]) + 1;
    char *room = message->strings = malloc(size);
    for (size_t i = 0; room && i < count; i++) {
        const char *original = *strings[i];
        *strings[i] = room;
        room = stpcpy(room, original) + 1;
    }
    return room;
}

void messengers_post(struct messengers *messengers, VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                     const VkDebugUtilsMessengerCallbackDataEXT *data)
{
    struct message *message =
        find_next(messengers, severity, &(struct messenger){ 0 }) ? malloc(sizeof(*message)) : NULL;
    if (!message)
        return;
    *message = (struct message){ .severity = severity, .data = *data };
    message->data.pObjects =
        memcpy(message->objects, data->pObjects, data->objectCount * sizeof(*data->pObjects));
    message->data.pCmdBufLabels = memcpy(message->labels, data->pCmdBufLabels,
                                         data->cmdBufLabelCount * sizeof(*data->pCmdBufLabels));
    if (!copy_strings(message)) {
        free(message);
        return;
    }
    pthread_mutex_lock(&messengers->lock);
    STAILQ_INSERT_TAIL(&messengers->waiting, message, link);
    messengers->has_waiting = true;
    pthread_mutex_unlock(&messengers->lock);
}

static struct message *take_message(struct messengers *messengers)
{
    if (!messengers->has_waiting)
        return NULL;
    pthread_mutex_lock(&messengers->lock);
    struct message *message = STAILQ_FIRST(&messengers->waiting);
    if (message)
        STAILQ_REMOVE_HEAD(&messengers->waiting, link);
    messengers->has_waiting = !STAILQ_EMPTY(&messengers->waiting);
    pthread_mutex_unlock(&messengers->lock);
    return message;
}

void messengers_deliver(struct messengers *messengers)
{
    for (struct message *message; (message = take_message(messengers));) {
        for (struct messenger m = { 0 }; find_next(messengers, message->severity, &m);)
            m.info.pfnUserCallback(message->severity, MESSAGE_TYPE, &message->data,
                                   m.info.pUserData);
        free(message->strings);
        free(message);
    }
}

bool messengers_add(struct messengers *messengers, VkDebugUtilsMessengerEXT handle,
                    const VkDebugUtilsMessengerCreateInfoEXT *info)
{
    struct messenger *messenger = malloc(sizeof(*messenger));
    if (!messenger)
        return false;
    pthread_mutex_lock(&messengers->lock);
    *messenger = (struct messenger){ .serial = ++messengers->serial, handle, *info };
    TAILQ_INSERT_TAIL(&messengers->list, messenger, link);
    pthread_mutex_unlock(&messengers->lock);
    return true;
}

void messengers_remove(struct messengers *messengers, VkDebugUtilsMessengerEXT handle)
{
    pthread_mutex_lock(&messengers->lock);
    struct messenger *m = TAILQ_FIRST(&messengers->list);
    while (m && m->handle != handle)
        m = TAILQ_NEXT(m, link);
    if (m)
        TAILQ_REMOVE(&messengers->list, m, link);
    pthread_mutex_unlock(&messengers->lock);
    free(m);
}

void messengers_init(struct messengers *messengers)
{
    *messengers = (struct messengers){ .lock = PTHREAD_MUTEX_INITIALIZER };
    TAILQ_INIT(&messengers->list);
    STAILQ_INIT(&messengers->waiting);
}

void messengers_finish(struct messengers *messengers)
{
    for (struct messenger *m = TAILQ_FIRST(&messengers->list), *next; m; m = next) {
        next = TAILQ_NEXT(m, link);
        free(m);
    }
    TAILQ_INIT(&messengers->list);
    messengers_deliver(messengers); /* to nobody, which frees them */
}
