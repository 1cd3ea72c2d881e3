#include "extensions.h"

#include "chain.h"
#include "client/run/settings.h"

#include <string.h>

/* Graphs have bind points of their own, whose pipelines are never instrumented. */
bool command_may_run_shaders(const char *name)
{
    return list_matches("vkCmdDraw*,vkCmdDispatch*,vkCmdTraceRays*", name) &&
           !list_matches("vkCmdDispatchGraph*,vkCmdDispatchDataGraph*", name);
}

/* No shader reads the bytes of an acceleration structure, a micromap or a pipeline. */
bool command_may_write_memory(const char *name)
{
    return list_matches(
               "vkCmdCopy*,vkCmdFill*,vkCmdUpdate*,vkCmdClear*,vkCmdResolve*,vkCmdWrite*,"
               "vkCmdDecompress*,vkCmdConvert*,vkCmd*Launch*,vkCmdDispatch*,vkCmdSubpassShading*,"
               "vkCmd*TransformFeedback*,vkCmdBeginRender*,vkMapMemory*",
               name) &&
           !list_matches(
               "vkCmdCopy*AccelerationStructure*,vkCmdCopy*Micromap*,vkCmdUpdatePipeline*,"
               "vkCmdWriteTimestamp*,vkCmdWrite*Properties*",
               name);
}

static bool contains(const char *const *names, uint32_t count, const char *name)
{
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

static bool add_name(struct spvd_arena *arena, const char *const **names, uint32_t *count,
                     const char *name)
{
    if (contains(*names, *count, name))
        return true;
    const char **longer = copy_array(arena, *names, *count, 1, sizeof(*longer));
    if (!longer)
        return false;
    longer[(*count)++] = name;
    *names = longer;
    return true;
}

bool add_instance_extensions(struct spvd_arena *arena, VkInstanceCreateInfo *info)
{
    return add_name(arena, &info->ppEnabledExtensionNames, &info->enabledExtensionCount,
                    VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME) &&
           add_name(arena, &info->ppEnabledExtensionNames, &info->enabledExtensionCount,
                    VK_KHR_DEVICE_GROUP_CREATION_EXTENSION_NAME);
}

bool add_device_extension(struct spvd_arena *arena, VkDeviceCreateInfo *info, const char *name)
{
    return add_name(arena, &info->ppEnabledExtensionNames, &info->enabledExtensionCount, name);
}

bool extension_is_enabled(const VkDeviceCreateInfo *info, const char *name)
{
    return contains(info->ppEnabledExtensionNames, info->enabledExtensionCount, name);
}

bool extension_is_listed(const struct extension_list *list, const char *name)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (strcmp(list->at[i].extensionName, name) == 0)
            return true;
    return false;
}

bool list_device_extensions(const struct instance_commands *next, VkPhysicalDevice physical,
                            struct spvd_arena *arena, struct extension_list *out)
{
    PFN_vkEnumerateDeviceExtensionProperties list = next->EnumerateDeviceExtensionProperties;
    if (list(physical, NULL, &out->count, NULL) < 0)
        return false;
    out->at = spvd_arena_alloc(arena, out->count + 1, sizeof(*out->at));
    return out->at && list(physical, NULL, &out->count, out->at) >= 0;
}
