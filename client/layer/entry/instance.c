#include "instance.h"

#include "client/layer/vk/chain.h"
#include "client/layer/vk/extensions.h"
#include "client/run/settings.h"
#include "process.h"

#include <stdlib.h>

static struct table instances = TABLE_INIT;

struct instance *instance_of(const void *dispatchable)
{
    return table_find(&instances, dispatch_key(dispatchable));
}

static VkLayerInstanceCreateInfo *find_link(const void *chain)
{
    const VkLayerInstanceCreateInfo *link;
    while ((link = chain_find(chain, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)) &&
           link->function != VK_LAYER_LINK_INFO)
        chain = link->pNext;
    return (VkLayerInstanceCreateInfo *)link;
}

static VkResult create_next(struct instance *instance, VkInstanceCreateInfo info,
                            const VkAllocationCallbacks *allocator, VkInstance *out)
{
    PFN_vkCreateInstance create =
        (PFN_vkCreateInstance)instance->get_proc_addr(VK_NULL_HANDLE, "vkCreateInstance");
    struct spvd_arena arena = CALL_ARENA;
    VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (instance->api_version >= VK_API_VERSION_1_1 || layer_is_disabled() ||
        add_instance_extensions(&arena, &info))
        result = create(&info, allocator, out);
    spvd_arena_free(&arena);
    return result;
}

static VkResult CreateInstance(const VkInstanceCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkInstance *out)
{
    VkLayerInstanceCreateInfo *link = find_link(info->pNext);
    if (!link)
        return VK_ERROR_INITIALIZATION_FAILED;
    struct instance *instance = malloc(sizeof(*instance));
    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    *instance = (struct instance){
        .api_version = info->pApplicationInfo ? info->pApplicationInfo->apiVersion : 0,
        .get_proc_addr = link->u.pLayerInfo->pfnNextGetInstanceProcAddr,
        .get_physical_proc_addr = link->u.pLayerInfo->pfnNextGetPhysicalDeviceProcAddr,
    };
    messengers_init(&instance->messengers);
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    VkResult result = create_next(instance, *info, allocator, out);
    if (result == VK_SUCCESS) {
        instance->handle = *out;
        load_instance_commands(&instance->next, instance->get_proc_addr, *out,
                               instance->api_version);
        if (table_add(&instances, dispatch_key(*out), instance)) {
            if (!layer_is_disabled())
                process_start();
            return VK_SUCCESS;
        }
        instance->next.DestroyInstance(*out, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    free(instance);
    return result;
}

static void DestroyInstance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    struct instance *instance = handle ? table_take(&instances, dispatch_key(handle)) : NULL;
    if (!instance)
        return;
    process_leave_instance(instance);
    messengers_deliver(&instance->messengers);
    instance->next.DestroyInstance(handle, allocator);
    messengers_finish(&instance->messengers);
    free(instance);
}

static VkResult CreateDebugUtilsMessengerEXT(VkInstance handle,
                                             const VkDebugUtilsMessengerCreateInfoEXT *info,
                                             const VkAllocationCallbacks *allocator,
                                             VkDebugUtilsMessengerEXT *out)
{
    struct instance *instance = instance_of(handle);
    VkResult result = instance->next.CreateDebugUtilsMessengerEXT(handle, info, allocator, out);
    if (result != VK_SUCCESS || messengers_add(&instance->messengers, *out, info))
        return result;
    instance->next.DestroyDebugUtilsMessengerEXT(handle, *out, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static void DestroyDebugUtilsMessengerEXT(VkInstance handle, VkDebugUtilsMessengerEXT messenger,
                                          const VkAllocationCallbacks *allocator)
{
    struct instance *instance = instance_of(handle);
    messengers_deliver(&instance->messengers);
    messengers_remove(&instance->messengers, messenger);
    instance->next.DestroyDebugUtilsMessengerEXT(handle, messenger, allocator);
}

const struct hook messenger_hooks[] = {
    HOOK(CreateDebugUtilsMessengerEXT),
    HOOK(DestroyDebugUtilsMessengerEXT),
    { 0 },
};
const struct hook instance_hooks[] = { HOOK(CreateInstance), HOOK(DestroyInstance), { 0 } };
