/* The program's debug-utils messengers. */
#include "instance.h"

#include <stdlib.h>

struct messenger {
    LIST_ENTRY(messenger) link;
    VkDebugUtilsMessengerEXT handle;
    VkDebugUtilsMessengerCreateInfoEXT info;
};

void messengers_tell(struct instance *instance, VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                     const VkDebugUtilsMessengerCallbackDataEXT *message)
{
    const VkDebugUtilsMessageTypeFlagsEXT type = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT;
    pthread_mutex_lock(&instance->messenger_lock);
    for (struct messenger *m = LIST_FIRST(&instance->messengers); m; m = LIST_NEXT(m, link))
        if ((m->info.messageSeverity & severity) && (m->info.messageType & type))
            m->info.pfnUserCallback(severity, type, message, m->info.pUserData);
    pthread_mutex_unlock(&instance->messenger_lock);
}

void messengers_free(struct instance *instance)
{
    for (struct messenger *m = LIST_FIRST(&instance->messengers), *next; m; m = next) {
        next = LIST_NEXT(m, link);
        free(m);
    }
}

static VkResult CreateDebugUtilsMessengerEXT(VkInstance handle,
                                             const VkDebugUtilsMessengerCreateInfoEXT *info,
                                             const VkAllocationCallbacks *allocator,
                                             VkDebugUtilsMessengerEXT *out)
{
    struct instance *instance = instance_of(handle);
    struct messenger *messenger = malloc(sizeof(*messenger));
    if (!messenger)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = instance->next.CreateDebugUtilsMessengerEXT(handle, info, allocator, out);
    if (result != VK_SUCCESS) {
        free(messenger);
        return result;
    }
    *messenger = (struct messenger){ .handle = *out, .info = *info };
    pthread_mutex_lock(&instance->messenger_lock);
    LIST_INSERT_HEAD(&instance->messengers, messenger, link);
    pthread_mutex_unlock(&instance->messenger_lock);
    return VK_SUCCESS;
}

static void DestroyDebugUtilsMessengerEXT(VkInstance handle, VkDebugUtilsMessengerEXT messenger,
                                          const VkAllocationCallbacks *allocator)
{
    struct instance *instance = instance_of(handle);
    pthread_mutex_lock(&instance->messenger_lock);
    struct messenger *m = LIST_FIRST(&instance->messengers);
    while (m && m->handle != messenger)
        m = LIST_NEXT(m, link);
    if (m)
        LIST_REMOVE(m, link);
    pthread_mutex_unlock(&instance->messenger_lock);
    free(m);
    instance->next.DestroyDebugUtilsMessengerEXT(handle, messenger, allocator);
}

const struct hook messenger_hooks[] = {
    HOOK(CreateDebugUtilsMessengerEXT),
    HOOK(DestroyDebugUtilsMessengerEXT),
    { 0 },
};
