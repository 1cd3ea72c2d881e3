/* The names that the program gives its objects. */
#include "handles.h"

#include <stdlib.h>
#include <string.h>

static void set_name(struct state *state, enum object_kind kind, uint64_t handle, const char *name)
{
    /* A 32-bit program's cast may have extended the sign of a handle that is a pointer. */
    if (kind == OBJECT_COMMAND_BUFFER || kind == OBJECT_QUEUE)
        handle = (uintptr_t)handle;
    pthread_mutex_lock(&state->lock);
    struct object *object = FIND(state, kind, handle);
    if (object) {
        free(object->name);
        object->name = name && *name ? strdup(name) : NULL;
        if (kind == OBJECT_PIPELINE || kind == OBJECT_SHADER)
            executable_named((struct executable *)object, object->name);
    }
    pthread_mutex_unlock(&state->lock);
}

VkResult hook_SetDebugUtilsObjectNameEXT(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
    struct device *device = device_of(handle);
    for (enum object_kind kind = 0; info->objectType && kind < OBJECT_KINDS; kind++)
        if (object_type(kind) == info->objectType)
            set_name(&device->state, kind, info->objectHandle, info->pObjectName);
    PFN_vkSetDebugUtilsObjectNameEXT next = device->gpu.next.SetDebugUtilsObjectNameEXT;
    return next ? next(handle, info) : VK_SUCCESS;
}
