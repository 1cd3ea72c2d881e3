#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICES = 16, MAX_FAMILIES = 16 };

void fail(const char *what, const char *why)
{
    fprintf(stderr, "shim: %s: %s\n", what, why);
    exit(2);
}

void require_success(VkResult result, const char *call)
{
    if (result >= VK_SUCCESS)
        return;
    char why[32];
    snprintf(why, sizeof(why), "VkResult %d", result);
    fail(call, why);
}

/* Instrumented code reaches all of its own memory by device address. */
static VkBool32 has_device_addresses(VkPhysicalDevice physical)
{
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(physical, &properties);
    if (properties.apiVersion < VK_API_VERSION_1_2)
        return VK_FALSE;
    VkPhysicalDeviceVulkan12Features features_1_2 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
    };
    VkPhysicalDeviceFeatures2 features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
        .pNext = &features_1_2,
    };
    vkGetPhysicalDeviceFeatures2(physical, &features);
    return features_1_2.bufferDeviceAddress;
}

static VkPhysicalDevice choose_device(VkInstance instance, uint32_t *family)
{
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t device_count = MAX_DEVICES;
    VK_CHECK(vkEnumeratePhysicalDevices(instance, &device_count, devices));
    for (uint32_t i = 0; i < device_count; i++) {
        if (!has_device_addresses(devices[i]))
            continue;
        VkQueueFamilyProperties families[MAX_FAMILIES];
        uint32_t family_count = MAX_FAMILIES;
        vkGetPhysicalDeviceQueueFamilyProperties(devices[i], &family_count, families);
        for (*family = 0; *family < family_count; ++*family)
            if (families[*family].queueFlags & VK_QUEUE_COMPUTE_BIT)
                return devices[i];
    }
    fail("no device fits", "one needs Vulkan 1.2, bufferDeviceAddress and a compute queue");
}

struct gpu gpu_create(void)
{
    struct gpu gpu;
    const VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .apiVersion = VK_API_VERSION_1_2,
    };
    const VkInstanceCreateInfo instance_info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
    };
    VK_CHECK(vkCreateInstance(&instance_info, NULL, &gpu.instance));

    uint32_t family;
    gpu.physical = choose_device(gpu.instance, &family);
    const VkPhysicalDeviceVulkan12Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .bufferDeviceAddress = VK_TRUE,
    };
    const VkDeviceQueueCreateInfo queue_info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = family,
        .queueCount = 1,
        .pQueuePriorities = &(float){ 1 },
    };
    const VkDeviceCreateInfo device_info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &features,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue_info,
    };
    VK_CHECK(vkCreateDevice(gpu.physical, &device_info, NULL, &gpu.device));
    vkGetDeviceQueue(gpu.device, family, 0, &gpu.queue);

    const VkCommandPoolCreateInfo pool_info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .queueFamilyIndex = family,
    };
    VK_CHECK(vkCreateCommandPool(gpu.device, &pool_info, NULL, &gpu.pool));
    return gpu;
}

void gpu_destroy(const struct gpu *gpu)
{
    vkDestroyCommandPool(gpu->device, gpu->pool, NULL);
    vkDestroyDevice(gpu->device, NULL);
    vkDestroyInstance(gpu->instance, NULL);
}

static uint32_t find_coherent_memory(const struct gpu *gpu, uint32_t allowed_types)
{
    const VkMemoryPropertyFlags wanted =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++)
        if (allowed_types & (1u << i) && (memory.memoryTypes[i].propertyFlags & wanted) == wanted)
            return i;
    fail("no memory type fits", "one has to be host-visible and coherent");
}

struct buffer buffer_create(const struct gpu *gpu, VkDeviceSize size)
{
    struct buffer buffer = { .size = size };
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
    };
    VK_CHECK(vkCreateBuffer(gpu->device, &info, NULL, &buffer.handle));

    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &requirements);
    const VkMemoryAllocateFlagsInfo flags = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
    };
    const VkMemoryAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = &flags,
        .allocationSize = requirements.size,
        .memoryTypeIndex = find_coherent_memory(gpu, requirements.memoryTypeBits),
    };
    VK_CHECK(vkAllocateMemory(gpu->device, &allocation, NULL, &buffer.memory));
    VK_CHECK(vkBindBufferMemory(gpu->device, buffer.handle, buffer.memory, 0));

    void *mapped;
    VK_CHECK(vkMapMemory(gpu->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    buffer.bytes = memset(mapped, 0, (size_t)size);
    const VkBufferDeviceAddressInfo address_info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
        .buffer = buffer.handle,
    };
    buffer.address = vkGetBufferDeviceAddress(gpu->device, &address_info);
    return buffer;
}

void buffer_destroy(const struct gpu *gpu, const struct buffer *buffer)
{
    vkDestroyBuffer(gpu->device, buffer->handle, NULL);
    vkFreeMemory(gpu->device, buffer->memory, NULL);
}

VkCommandBuffer gpu_begin(const struct gpu *gpu)
{
    const VkCommandBufferAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = gpu->pool,
        .commandBufferCount = 1,
    };
    const VkCommandBufferBeginInfo begin = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO };
    VkCommandBuffer commands;
    VK_CHECK(vkAllocateCommandBuffers(gpu->device, &allocation, &commands));
    VK_CHECK(vkBeginCommandBuffer(commands, &begin));
    return commands;
}

void gpu_finish(const struct gpu *gpu, VkCommandBuffer commands)
{
    const VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &commands,
    };
    VK_CHECK(vkEndCommandBuffer(commands));
    VK_CHECK(vkQueueSubmit(gpu->queue, 1, &submit, VK_NULL_HANDLE));
    VK_CHECK(vkQueueWaitIdle(gpu->queue));
    vkFreeCommandBuffers(gpu->device, gpu->pool, 1, &commands);
}
