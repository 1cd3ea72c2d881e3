#include "names.h"

#include "client/layer/shaders/programs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Objects of different types may have equal handles. */
static uint64_t name_key(VkObjectType type, uint64_t handle)
{
    return handle + (uint64_t)type * 0x9e3779b97f4a7c15U;
}

/* Only these are forgotten when they are destroyed. */
static bool appears_in_reports(VkObjectType type)
{
    return type == VK_OBJECT_TYPE_BUFFER || type == VK_OBJECT_TYPE_BUFFER_VIEW ||
           type == VK_OBJECT_TYPE_IMAGE || type == VK_OBJECT_TYPE_IMAGE_VIEW ||
           type == VK_OBJECT_TYPE_SAMPLER || type == VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR ||
           type == VK_OBJECT_TYPE_DESCRIPTOR_SET || type == VK_OBJECT_TYPE_SHADER_MODULE ||
           type == VK_OBJECT_TYPE_PIPELINE || type == VK_OBJECT_TYPE_SHADER_EXT ||
           type == VK_OBJECT_TYPE_COMMAND_BUFFER || type == VK_OBJECT_TYPE_QUEUE;
}

const char *name_of(struct device *device, VkObjectType type, uint64_t handle)
{
    return table_find(&device->names, name_key(type, handle));
}

void name_or_handle(struct device *device, VkObjectType type, uint64_t handle, char text[NAME_SIZE])
{
    const char *name = name_of(device, type, handle);
    if (name)
        snprintf(text, NAME_SIZE, "%s", name);
    else
        snprintf(text, NAME_SIZE, "0x%" PRIx64, handle);
}

void name_forget_locked(struct device *device, VkObjectType type, uint64_t handle)
{
    if (name_of(device, type, handle))
        free(table_take(&device->names, name_key(type, handle)));
}

void name_forget(struct device *device, VkObjectType type, uint64_t handle)
{
    pthread_mutex_lock(&device->state_lock);
    name_forget_locked(device, type, handle);
    pthread_mutex_unlock(&device->state_lock);
}

static VkResult SetDebugUtilsObjectNameEXT(VkDevice handle,
                                           const VkDebugUtilsObjectNameInfoEXT *info)
{
    struct device *device = device_of(handle);
    if (appears_in_reports(info->objectType)) {
        char *name = info->pObjectName && *info->pObjectName ? strdup(info->pObjectName) : NULL;
        if (name)
            program_named(device, info->objectType, info->objectHandle, name);
        pthread_mutex_lock(&device->state_lock);
        name_forget_locked(device, info->objectType, info->objectHandle);
        if (name &&
            !table_add(&device->names, name_key(info->objectType, info->objectHandle), name))
            free(name);
        pthread_mutex_unlock(&device->state_lock);
    }
    if (!device->next.SetDebugUtilsObjectNameEXT)
        return VK_SUCCESS;
    return device->next.SetDebugUtilsObjectNameEXT(handle, info);
}

const struct hook name_hooks[] = { HOOK(SetDebugUtilsObjectNameEXT), { 0 } };
