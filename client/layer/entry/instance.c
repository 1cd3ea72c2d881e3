/* Instances and their messengers, and the layer's start and end in a process. It stays loaded from
 * the first instance until exit. */
#include "client/layer/report/reporter.h"
#include "client/layer/report/summary.h"
#include "client/layer/vk/chain.h"
#include "client/layer/vk/extensions.h"
#include "client/run/settings.h"
#include "handles.h"

#include <stdlib.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static atomic_bool has_started;

static void start(void)
{
    summary_start();
    reporter_start();
    stacks_start();
    has_started = true;
}

/* Later than the program's own exit handlers, which may still use Vulkan. */
__attribute__((destructor)) static void finish(void)
{
    if (has_started)
        reporter_finish();
    summary_finish();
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

VkResult hook_CreateInstance(const VkInstanceCreateInfo *info,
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
        instance->list_tools = (PFN_vkGetPhysicalDeviceToolProperties)instance->get_proc_addr(
            *out, "vkGetPhysicalDeviceToolPropertiesEXT");
        /* An older loader hands out only in this way what it does not know. */
        if (!instance->next.GetPhysicalDeviceDescriptorSizeEXT && instance->get_physical_proc_addr)
            instance->next.GetPhysicalDeviceDescriptorSizeEXT =
                (PFN_vkGetPhysicalDeviceDescriptorSizeEXT)instance->get_physical_proc_addr(
                    *out, "vkGetPhysicalDeviceDescriptorSizeEXT");
        if (table_add(&instances, dispatch_key(*out), instance)) {
            if (!layer_is_disabled())
                pthread_once(&once, start);
            return VK_SUCCESS;
        }
        instance->next.DestroyInstance(*out, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    free(instance);
    return result;
}

/* The memory of a device that the program has leaked goes with the driver. */
static void collect_if_orphaned(void *any)
{
    struct device *device = any;
    if (!device->instance || !device->instance->is_ending)
        return;
    if (device->work.watch.is_listed) {
        watcher_remove(&device->work.watch);
        work_finish(&device->work);
    }
    device->instance = NULL;
    device->work.reader.messengers = NULL;
}

void hook_DestroyInstance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    struct instance *instance = handle ? table_take(&instances, dispatch_key(handle)) : NULL;
    if (!instance)
        return;
    instance->is_ending = true;
    table_each(&devices, collect_if_orphaned);
    messengers_deliver(&instance->messengers);
    instance->next.DestroyInstance(handle, allocator);
    messengers_finish(&instance->messengers);
    free(instance);
}

VkResult hook_CreateDebugUtilsMessengerEXT(VkInstance handle,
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

void hook_DestroyDebugUtilsMessengerEXT(VkInstance handle, VkDebugUtilsMessengerEXT messenger,
                                        const VkAllocationCallbacks *allocator)
{
    struct instance *instance = instance_of(handle);
    messengers_deliver(&instance->messengers);
    messengers_remove(&instance->messengers, messenger);
    instance->next.DestroyDebugUtilsMessengerEXT(handle, messenger, allocator);
}
