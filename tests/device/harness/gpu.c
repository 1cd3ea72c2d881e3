#include "tests/device/harness/gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The most that a shader binding table, an acceleration structure or our scratch block asks for. */
#define BUFFER_ALIGNMENT 256

struct gpu_object {
    struct gpu_object *older;
    const char *destructor;
    uint64_t handle;
};

void gpu_must(VkResult result, const char *call)
{
    if (result != VK_SUCCESS)
        test_fail("%s returned %d", call, result);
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

static void pick_device(struct gpu *gpu)
{
    uint32_t count = 1;
    if (vkEnumeratePhysicalDevices(gpu->instance, &count, &gpu->physical) < 0 || count == 0)
        test_fail("the Vulkan driver has no device");
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(gpu->physical, &properties);
    if (properties.apiVersion < VK_API_VERSION_1_3)
        test_skip("%s lacks Vulkan 1.3", properties.deviceName);

    VkQueueFamilyProperties families[8];
    count = ARRAY_LEN(families);
    vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, families);
    for (uint32_t i = count; i-- > 0;)
        if (families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT)
            gpu->queue_family = i;
}

void gpu_open(struct gpu *gpu, bool validate)
{
    *gpu = (struct gpu){ 0 };
    VkInstanceCreateInfo info = {
        VK_TYPE(INSTANCE_CREATE_INFO),
        .pApplicationInfo =
            &(VkApplicationInfo){ VK_TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3 },
        .enabledLayerCount = validate,
        .ppEnabledLayerNames = (const char *[]){ "VK_LAYER_KHRONOS_validation" },
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = (const char *[]){ VK_EXT_DEBUG_UTILS_EXTENSION_NAME },
    };
    VkResult result = vkCreateInstance(&info, NULL, &gpu->instance);
    if (result == VK_ERROR_LAYER_NOT_PRESENT) {
        info.enabledLayerCount = 0;
        result = vkCreateInstance(&info, NULL, &gpu->instance);
    }
    gpu_must(result, "vkCreateInstance");

    VkDebugUtilsMessengerCreateInfoEXT messenger = {
        VK_TYPE(DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT),
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = on_complaint,
        .pUserData = gpu,
    };
    PFN_vkCreateDebugUtilsMessengerEXT create =
        (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(gpu->instance,
                                                                  "vkCreateDebugUtilsMessengerEXT");
    VK_MUST(create(gpu->instance, &messenger, NULL, &gpu->messenger));
    pick_device(gpu);
}

void gpu_close(struct gpu *gpu)
{
    gpu_release(gpu);
    vkDestroyDevice(gpu->device, NULL);
    PFN_vkDestroyDebugUtilsMessengerEXT destroy =
        (PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
            gpu->instance, "vkDestroyDebugUtilsMessengerEXT");
    destroy(gpu->instance, gpu->messenger, NULL);
    vkDestroyInstance(gpu->instance, NULL);
}

void gpu_own(struct gpu *gpu, const char *destructor, uint64_t handle)
{
    struct gpu_object *object = test_alloc(1, sizeof(*object));
    *object = (struct gpu_object){ gpu->objects, destructor, handle };
    gpu->objects = object;
}

void gpu_release(struct gpu *gpu)
{
    /* Every destructor of a device's object has this shape. */
    typedef void(VKAPI_PTR * destructor)(VkDevice, uint64_t, const VkAllocationCallbacks *);
    while (gpu->objects) {
        struct gpu_object *object = gpu->objects;
        destructor destroy = (destructor)vkGetDeviceProcAddr(gpu->device, object->destructor);
        destroy(gpu->device, object->handle, NULL);
        gpu->objects = object->older;
        free(object);
    }
}

VkDeviceMemory gpu_allocate(struct gpu *gpu, VkMemoryRequirements needs, bool for_buffer)
{
    VkMemoryPropertyFlags wanted =
        for_buffer ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0;
    VkMemoryAllocateFlagsInfo flags = { VK_TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT };
    VkMemoryAllocateInfo info = { VK_TYPE(MEMORY_ALLOCATE_INFO),
                                  .pNext = for_buffer ? &flags : NULL,
                                  .allocationSize = needs.size };
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &kinds);
    for (uint32_t i = kinds.memoryTypeCount; i-- > 0;)
        if ((needs.memoryTypeBits >> i & 1) &&
            (kinds.memoryTypes[i].propertyFlags & wanted) == wanted)
            info.memoryTypeIndex = i;

    VkDeviceMemory memory;
    VK_MUST(vkAllocateMemory(gpu->device, &info, NULL, &memory));
    gpu_own(gpu, "vkFreeMemory", (uint64_t)memory);
    return memory;
}

static VkBuffer create_buffer(struct gpu *gpu, size_t size, VkBufferUsageFlags usage)
{
    VkBufferCreateInfo info = { VK_TYPE(BUFFER_CREATE_INFO), .size = size,
                                .usage = usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT };
    VkBuffer buffer;
    GPU_CREATE(gpu, Buffer, &info, &buffer);
    return buffer;
}

static uint64_t bind_buffer(struct gpu *gpu, VkBuffer buffer, VkDeviceMemory memory, size_t offset)
{
    VK_MUST(vkBindBufferMemory(gpu->device, buffer, memory, offset));
    VkBufferDeviceAddressInfo info = { VK_TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = buffer };
    return vkGetBufferDeviceAddress(gpu->device, &info);
}

struct gpu_buffer gpu_buffer(struct gpu *gpu, size_t size, VkBufferUsageFlags usage)
{
    struct gpu_buffer buffer = { .handle = create_buffer(gpu, size, usage) };
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &needs);
    needs.size += BUFFER_ALIGNMENT;
    VkDeviceMemory memory = gpu_allocate(gpu, needs, true);
    buffer.address = bind_buffer(gpu, buffer.handle, memory, 0);

    /* An address is known only once the buffer is bound, and a binding is for life. */
    size_t shift = (size_t)((0 - buffer.address) % BUFFER_ALIGNMENT);
    if (shift != 0) {
        buffer.handle = create_buffer(gpu, size, usage);
        buffer.address = bind_buffer(gpu, buffer.handle, memory, shift);
    }
    void *mapped;
    VK_MUST(vkMapMemory(gpu->device, memory, shift, size, 0, &mapped));
    buffer.bytes = memset(mapped, 0, size);
    return buffer;
}

VkCommandBuffer gpu_begin(struct gpu *gpu)
{
    VkCommandPoolCreateInfo pool = { VK_TYPE(COMMAND_POOL_CREATE_INFO),
                                     .queueFamilyIndex = gpu->queue_family };
    VkCommandBufferAllocateInfo info = { VK_TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                         .commandBufferCount = 1 };
    GPU_CREATE(gpu, CommandPool, &pool, &info.commandPool);
    VkCommandBuffer commands;
    VK_MUST(vkAllocateCommandBuffers(gpu->device, &info, &commands));
    VkCommandBufferBeginInfo begin = { VK_TYPE(COMMAND_BUFFER_BEGIN_INFO) };
    VK_MUST(vkBeginCommandBuffer(commands, &begin));
    return commands;
}

void gpu_barrier(VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = {
        VK_TYPE(MEMORY_BARRIER),
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask =
            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT,
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

void gpu_submit_and_wait(struct gpu *gpu, VkCommandBuffer commands)
{
    gpu_barrier(commands);
    VK_MUST(vkEndCommandBuffer(commands));
    VkQueue queue;
    vkGetDeviceQueue(gpu->device, gpu->queue_family, 0, &queue);
    VkSubmitInfo submit = { VK_TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                            .pCommandBuffers = &commands };
    VK_MUST(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    VK_MUST(vkQueueWaitIdle(queue));
}
