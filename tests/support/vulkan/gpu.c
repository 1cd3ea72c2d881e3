#include "tests/support/vulkan/gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct gpu_object {
    struct gpu_object *older;
    const char *destructor;
    uint64_t handle;
};

void gpu_check(VkResult result, const char *call, bool may_be_partial)
{
    if (result < 0 || (result != VK_SUCCESS && !may_be_partial))
        test_fail("%s returned %d", call, result);
}

PFN_vkVoidFunction gpu_find_command(const struct gpu *gpu, const char *name)
{
    PFN_vkVoidFunction command = gpu->device ? vkGetDeviceProcAddr(gpu->device, name) : NULL;
    command = command ? command : vkGetInstanceProcAddr(gpu->instance, name);
    if (!command)
        test_fail("there is no %s", name);
    return command;
}

bool gpu_has_extension(const struct gpu *gpu, const char *name)
{
    uint32_t count;
    VK_MUST(vkEnumerateDeviceExtensionProperties(gpu->physical, NULL, &count, NULL));
    VkExtensionProperties *offered = test_alloc(count, sizeof(*offered));
    VK_MUST(vkEnumerateDeviceExtensionProperties(gpu->physical, NULL, &count, offered));
    bool found = false;
    for (uint32_t i = 0; i < count; i++)
        found |= strcmp(offered[i].extensionName, name) == 0;
    free(offered);
    return found;
}

void gpu_read_properties(const struct gpu *gpu, void *properties)
{
    VkPhysicalDeviceProperties2 all = { VK_TYPE(PHYSICAL_DEVICE_PROPERTIES_2),
                                        .pNext = properties };
    vkGetPhysicalDeviceProperties2(gpu->physical, &all);
}

static VkBool32 on_complaint(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                             VkDebugUtilsMessageTypeFlagsEXT type,
                             const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
    (void)severity, (void)type;
    ((struct gpu *)user)->complaints++;
    fprintf(stderr, "validation layer: %s\n", data->pMessage);
    return VK_FALSE;
}

static void pick_device(struct gpu *gpu, uint32_t version)
{
    uint32_t count = 1;
    if (vkEnumeratePhysicalDevices(gpu->instance, &count, &gpu->physical) < 0 || count == 0)
        test_fail("the Vulkan driver has no device");
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(gpu->physical, &properties);
    gpu->limits = properties.limits;
    gpu->is_cpu = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    if (properties.apiVersion < version)
        test_skip("%s lacks Vulkan 1.%u", properties.deviceName, VK_API_VERSION_MINOR(version));

    VkQueueFamilyProperties families[8];
    count = ARRAY_LEN(families);
    vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, families);
    for (uint32_t i = count; i-- > 0;)
        if (families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT)
            gpu->queue_family = i;
    gpu->queue_count = families[gpu->queue_family].queueCount;
}

void gpu_open(struct gpu *gpu, const struct gpu_options *options)
{
    *gpu = (struct gpu){ 0 };
    uint32_t version = VK_MAKE_API_VERSION(0, 1, options->minor_version, 0);
    VkInstanceCreateInfo info = {
        VK_TYPE(INSTANCE_CREATE_INFO),
        .pApplicationInfo =
            &(VkApplicationInfo){ VK_TYPE(APPLICATION_INFO), .apiVersion = version },
        .enabledLayerCount = options->validate,
        .ppEnabledLayerNames = (const char *[]){ "VK_LAYER_KHRONOS_validation" },
        .enabledExtensionCount =
            1 + 2U * options->headless_surface + 2U * options->surface_maintenance,
        .ppEnabledExtensionNames =
            (const char *[]){ VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_KHR_SURFACE_EXTENSION_NAME,
                              VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME,
                              VK_KHR_GET_SURFACE_CAPABILITIES_2_EXTENSION_NAME,
                              VK_EXT_SURFACE_MAINTENANCE_1_EXTENSION_NAME },
    };
    VkResult result = vkCreateInstance(&info, NULL, &gpu->instance);
    if (result == VK_ERROR_LAYER_NOT_PRESENT && options->validate) {
        info.enabledLayerCount = 0;
        result = vkCreateInstance(&info, NULL, &gpu->instance);
    }
    if (result == VK_ERROR_EXTENSION_NOT_PRESENT && options->headless_surface)
        test_skip("the driver lacks %s",
                  info.ppEnabledExtensionNames[info.enabledExtensionCount - 1]);
    gpu_check(result, "vkCreateInstance", false);

    VkDebugUtilsMessengerCreateInfoEXT messenger = {
        VK_TYPE(DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT),
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = options->listener ? options->listener : on_complaint,
        .pUserData = gpu,
    };
    if (options->listener)
        messenger.messageSeverity |= VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT |
                                     VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT;
    VK_MUST(GPU_CALL(gpu, vkCreateDebugUtilsMessengerEXT, gpu->instance, &messenger, NULL,
                     &gpu->messenger));
    pick_device(gpu, version);
}

static void close_device(struct gpu *gpu)
{
    gpu_release(gpu);
    vkDestroyDevice(gpu->device, NULL);
    gpu->device = VK_NULL_HANDLE;
}

void gpu_close(struct gpu *gpu)
{
    close_device(gpu);
    GPU_CALL(gpu, vkDestroyDebugUtilsMessengerEXT, gpu->instance, gpu->messenger, NULL);
    vkDestroyInstance(gpu->instance, NULL);
}

void gpu_replace_device(struct gpu *gpu, VkDeviceCreateInfo info, uint32_t most_queues)
{
    const VkDeviceQueueCreateInfo queues = {
        VK_TYPE(DEVICE_QUEUE_CREATE_INFO),
        .queueFamilyIndex = gpu->queue_family,
        .queueCount = MIN(gpu->queue_count, most_queues),
        .pQueuePriorities = (const float[]){ 1, 1 },
    };
    info.queueCreateInfoCount = 1;
    info.pQueueCreateInfos = &queues;
    close_device(gpu);
    VK_MUST(vkCreateDevice(gpu->physical, &info, NULL, &gpu->device));
    vkGetDeviceQueue(gpu->device, gpu->queue_family, 0, &gpu->queue);
    vkGetDeviceQueue(gpu->device, gpu->queue_family, queues.queueCount - 1, &gpu->second_queue);
}

void gpu_own(struct gpu *gpu, const char *destructor, uint64_t handle)
{
    struct gpu_object *object = test_alloc(1, sizeof(*object));
    *object = (struct gpu_object){ gpu->objects, destructor, handle };
    gpu->objects = object;
}

static void destroy_at(struct gpu *gpu, struct gpu_object **place)
{
    /* Every destructor of a device's object has this shape. */
    typedef void(VKAPI_PTR * destructor)(VkDevice, uint64_t, const VkAllocationCallbacks *);
    struct gpu_object *object = *place;
    ((destructor)gpu_find_command(gpu, object->destructor))(gpu->device, object->handle, NULL);
    *place = object->older;
    free(object);
}

void gpu_destroy(struct gpu *gpu, uint64_t handle)
{
    for (struct gpu_object **place = &gpu->objects; *place;) {
        if ((*place)->handle == handle)
            destroy_at(gpu, place);
        else
            place = &(*place)->older;
    }
}

void gpu_release(struct gpu *gpu)
{
    while (gpu->objects)
        destroy_at(gpu, &gpu->objects);
}
