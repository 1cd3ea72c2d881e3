/* The program's debug-utils messengers. A messenger may be called only inside a Vulkan command, and
 * may throw or exit. So reports wait here until a command can deliver them with no lock held. */
#ifndef SPVD_LAYER_REPORT_MESSENGERS_H
#define SPVD_LAYER_REPORT_MESSENGERS_H

#include "client/layer/vk/api.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>

enum { MOST_OBJECTS = 6, MOST_LABELS = 16 };

struct messengers {
    pthread_mutex_t lock;
    TAILQ_HEAD(, messenger) list; /* by serial */
    uint64_t serial;
    STAILQ_HEAD(, message) waiting;
    atomic_bool has_waiting;
};

void messengers_init(struct messengers *messengers);
void messengers_finish(struct messengers *messengers);

/* False if memory ran out. */
bool messengers_add(struct messengers *messengers, VkDebugUtilsMessengerEXT handle,
                    const VkDebugUtilsMessengerCreateInfoEXT *info);
void messengers_remove(struct messengers *messengers, VkDebugUtilsMessengerEXT handle);

/* Copies the message, if a messenger wants it. Any thread may call it, under any lock. */
void messengers_post(struct messengers *messengers, VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                     const VkDebugUtilsMessengerCallbackDataEXT *data);
/* Call it only inside a Vulkan command, with no lock held and nothing left half done. */
void messengers_deliver(struct messengers *messengers);

#endif
