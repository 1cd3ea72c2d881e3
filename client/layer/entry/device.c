#include "device.h"

#include "client/layer/queue/submissions.h"
#include "client/layer/record/commands.h"
#include "client/layer/report/reporter.h"
#include "client/layer/shaders/programs.h"
#include "client/layer/state/identities.h"
#include "client/layer/state/layouts.h"
#include "client/layer/state/sets.h"
#include "client/layer/vk/chain.h"
#include "client/run/settings.h"
#include "common/macros.h"

#include <stdlib.h>
#include <string.h>

/* lavapipe ends a loop by itself, silently, after 65,535 rounds. */
enum { CPU_LOOP_BUDGET = 50000, GPU_LOOP_BUDGET = 1000000 };

static struct table devices = TABLE_INIT;

struct device *device_of(const void *dispatchable)
{
    return table_find(&devices, dispatch_key(dispatchable));
}

void devices_each(void (*visit)(void *device))
{
    table_each(&devices, visit);
}

void *device_keep(struct device *device, enum object_kind kind, uint64_t handle, void *object,
                  void (*destroy)(void *object))
{
    void *kept = object ? table_add(&device->objects[kind], handle, object) : NULL;
    if (object && kept != object && destroy)
        destroy(object);
    return kept;
}

static VkLayerDeviceCreateInfo *find_loader_info(const void *chain, VkLayerFunction function)
{
    const VkLayerDeviceCreateInfo *info;
    while ((info = chain_find(chain, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)) &&
           info->function != function)
        chain = info->pNext;
    return (VkLayerDeviceCreateInfo *)info;
}

/* A family may be named twice, with different flags. */
static void add_family(struct device *device, uint32_t family)
{
    for (uint32_t i = 0; i < device->family_count; i++)
        if (device->families[i] == family)
            return;
    if (device->family_count < MAX_QUEUE_FAMILIES)
        device->families[device->family_count++] = family;
}

static struct device *new_device(const VkDeviceCreateInfo *info)
{
    struct device *device = calloc(1, sizeof(*device));
    if (!device)
        return NULL;
    for (size_t kind = 0; kind < OBJECT_KINDS; kind++)
        table_init(&device->objects[kind]);
    table_init(&device->interfaces);
    table_init(&device->disabled_roots);
    table_init(&device->names);
    heap_init(&device->inputs, device, HEAP_INPUT);
    heap_init(&device->outputs, device, HEAP_OUTPUT);
    pthread_mutex_init(&device->state_lock, NULL);
    table_init(&device->identity_pools);
    submissions_init(device);
    coverage_init(&device->coverage);
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
        add_family(device, info->pQueueCreateInfos[i].queueFamilyIndex);
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        device->shares_semaphores |= strcmp(info->ppEnabledExtensionNames[i],
                                            VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME) == 0;
    return device;
}

/* Also frees what the program has leaked. */
static void free_device(struct device *device)
{
    static void (*const destroy[OBJECT_KINDS])(void *) = {
        [OBJECT_MEMORY] = free,
        [OBJECT_BUFFER] = free,
        [OBJECT_BUFFER_VIEW] = free,
        [OBJECT_IMAGE] = free,
        [OBJECT_IMAGE_VIEW] = free,
        [OBJECT_SAMPLER] = free,
        [OBJECT_ACCELERATION_STRUCTURE] = free,
        [OBJECT_SWAPCHAIN] = free,
        [OBJECT_SET_LAYOUT] = free,
        [OBJECT_SET_POOL] = free,
        [OBJECT_SET] = set_free,
        [OBJECT_TEMPLATE] = free,
        [OBJECT_PIPELINE_LAYOUT] = layout_release,
        [OBJECT_MODULE] = free,
        [OBJECT_PIPELINE] = program_free,
        [OBJECT_SHADER] = program_free,
        [OBJECT_COMMAND_POOL] = command_pool_free,
        [OBJECT_QUEUE] = queue_free,
    };
    for (size_t kind = 0; kind < OBJECT_KINDS; kind++)
        table_finish(&device->objects[kind], destroy[kind]);
    table_finish(&device->interfaces, free);
    table_finish(&device->disabled_roots, NULL);
    table_finish(&device->names, free);
    identity_pools_finish(&device->identity_pools);
    recordings_finish(device);
    outputs_finish(&device->work.outputs);
    coverage_finish(&device->coverage);
    ranges_finish(&device->ranges);
    heap_finish(&device->inputs);
    heap_finish(&device->outputs);
    layouts_finish(device);
    free(device);
}

static bool prepare_for_checks(struct device *device)
{
    if (!layouts_init(device))
        return false;
    /* It only compiles, and may have no buffers. */
    if (device->family_count == 0)
        return true;
    if (!ranges_init(device) || !coverage_start(device) ||
        !outputs_init(&device->work.outputs, &device->outputs, (size_t)settings.output_kib * 1024))
        return false;
    device->scratch = heap_alloc(&device->inputs, SPVD_SCRATCH_SIZE);
    if (device->scratch)
        memset(device->scratch->bytes, 0, SPVD_SCRATCH_SIZE);
    return device->scratch;
}

static VkResult create_next(struct device *device, VkPhysicalDevice physical,
                            PFN_vkCreateDevice create, const VkDeviceCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkDevice *out)
{
    struct instance *instance = device->instance;
    VkPhysicalDeviceProperties properties;
    instance->next.GetPhysicalDeviceProperties(physical, &properties);
    instance->next.GetPhysicalDeviceMemoryProperties(physical, &device->memory);
    device->limits = properties.limits;
    bool on_cpu = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    device->loop_budget = settings.loop_budget ? settings.loop_budget
                          : on_cpu             ? CPU_LOOP_BUDGET
                                               : GPU_LOOP_BUDGET;

    struct spvd_arena arena = CALL_ARENA;
    VkDeviceCreateInfo richer = *info;
    device->unchecked_reason = enable_features(
        device, physical, MIN(instance->api_version, properties.apiVersion), &arena, &richer);
    VkResult result = create(physical, device->unchecked_reason ? info : &richer, allocator, out);
    spvd_arena_free(&arena);
    return result;
}

static VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDevice *out)
{
    VkLayerDeviceCreateInfo *link = find_loader_info(info->pNext, VK_LAYER_LINK_INFO);
    VkLayerDeviceCreateInfo *callback = find_loader_info(info->pNext, VK_LOADER_DATA_CALLBACK);
    if (!link || !callback)
        return VK_ERROR_INITIALIZATION_FAILED;
    struct device *device = new_device(info);
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    device->instance = instance_of(physical);
    device->get_proc_addr = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    device->set_loader_data = callback->u.pfnSetDeviceLoaderData;
    PFN_vkCreateDevice create = (PFN_vkCreateDevice)link->u.pLayerInfo->pfnNextGetInstanceProcAddr(
        device->instance->handle, "vkCreateDevice");
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    VkResult result = create_next(device, physical, create, info, allocator, out);
    if (result != VK_SUCCESS) {
        free_device(device);
        return result;
    }
    device->handle = *out;
    load_device_commands(&device->next, device->get_proc_addr, *out);
    if (!table_add(&devices, dispatch_key(*out), device)) {
        device->next.DestroyDevice(*out, allocator);
        free_device(device);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    if (!device->unchecked_reason && !prepare_for_checks(device))
        device->unchecked_reason = "the device has no memory for the layer";
    if (settings.coverage_path)
        watcher_wake(&device->work.watch);
    return VK_SUCCESS;
}

static void DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    struct device *device = handle ? device_of(handle) : NULL;
    if (!device)
        return;
    submissions_abandon(device);
    watcher_remove(&device->work.watch);
    table_take(&devices, dispatch_key(handle));
    reporter_flush_repeats();
    coverage_save(device);
    PFN_vkDestroyDevice destroy = device->next.DestroyDevice;
    free_device(device);
    destroy(handle, allocator);
}

const struct hook device_creation_hooks[] = { HOOK(CreateDevice), { 0 } };
const struct hook device_hooks[] = { HOOK(DestroyDevice), { 0 } };
