#include "extensions.h"

#include "chain.h"
#include "common/macros.h"

#include <string.h>

/* Each gives shaders their code or their inputs in a way that the layer cannot follow. A program
 * has another way to the same result, and takes it if the extension is absent. */
#define HIDDEN(name)                                                                               \
    {                                                                                              \
        name, "the program enables " name                                                          \
    }
static const struct {
    const char *name, *reason;
} hidden[] = {
    HIDDEN("VK_EXT_buffer_device_address"),     HIDDEN("VK_EXT_descriptor_heap"),
    HIDDEN("VK_EXT_shader_module_identifier"),  HIDDEN("VK_KHR_pipeline_binary"),
    HIDDEN("VK_NV_command_buffer_inheritance"), HIDDEN("VK_NV_per_stage_descriptor_set"),
    HIDDEN("VK_NV_push_constant_bank"),
};

static bool starts_with_any(const char *name, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

bool command_may_run_shaders(const char *name)
{
    static const char *const actions[] = { "vkCmdDraw", "vkCmdDispatch", "vkCmdTraceRays" };
    /* These have bind points of their own, whose pipelines are never instrumented. */
    static const char *const graphs[] = { "vkCmdDispatchGraph", "vkCmdDispatchDataGraph" };
    return starts_with_any(name, actions, ARRAY_LEN(actions)) &&
           !starts_with_any(name, graphs, ARRAY_LEN(graphs));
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

const char *hidden_extension_reason(const VkDeviceCreateInfo *info)
{
    for (size_t i = 0; i < ARRAY_LEN(hidden); i++)
        if (extension_is_enabled(info, hidden[i].name))
            return hidden[i].reason;
    return NULL;
}

bool extension_is_listed(const struct extension_list *list, const char *name)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (strcmp(list->at[i].extensionName, name) == 0)
            return true;
    return false;
}

bool list_device_extensions(struct instance *instance, VkPhysicalDevice physical,
                            struct spvd_arena *arena, struct extension_list *out)
{
    PFN_vkEnumerateDeviceExtensionProperties list =
        instance->next.EnumerateDeviceExtensionProperties;
    if (list(physical, NULL, &out->count, NULL) < 0)
        return false;
    out->at = spvd_arena_alloc(arena, out->count + 1, sizeof(*out->at));
    return out->at && list(physical, NULL, &out->count, out->at) >= 0;
}

static bool is_hidden(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(hidden); i++)
        if (strcmp(name, hidden[i].name) == 0)
            return true;
    return false;
}

static VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer,
                                                   uint32_t *count, VkExtensionProperties *out)
{
    struct instance *instance = instance_of(physical);
    if (layer && *layer)
        return instance->next.EnumerateDeviceExtensionProperties(physical, layer, count, out);

    struct spvd_arena arena = CALL_ARENA;
    struct extension_list all;
    VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (list_device_extensions(instance, physical, &arena, &all)) {
        uint32_t shown = 0;
        for (uint32_t i = 0; i < all.count; i++)
            if (!is_hidden(all.at[i].extensionName))
                all.at[shown++] = all.at[i];
        *count = out ? MIN(*count, shown) : shown;
        if (out)
            memcpy(out, all.at, *count * sizeof(*out));
        result = *count < shown ? VK_INCOMPLETE : VK_SUCCESS;
    }
    spvd_arena_free(&arena);
    return result;
}

const struct hook extension_hooks[] = { HOOK(EnumerateDeviceExtensionProperties), { 0 } };
