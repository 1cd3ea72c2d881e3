/* The plain Vulkan of this example: a device, mapped buffers and one command buffer. */
#ifndef GPU_H
#define GPU_H

#include <vulkan/vulkan.h>

struct gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
};

/* A storage buffer that the host and shaders both reach. It starts as zeros. */
struct buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    VkDeviceSize size;
    VkDeviceAddress address;
    char *bytes;
};

/* Prints a line, and exits with 2. */
_Noreturn void fail(const char *what, const char *why);
void require_success(VkResult result, const char *call);
#define VK_CHECK(call) require_success(call, #call)

struct gpu gpu_create(void);
void gpu_destroy(const struct gpu *gpu);

struct buffer buffer_create(const struct gpu *gpu, VkDeviceSize size);
void buffer_destroy(const struct gpu *gpu, const struct buffer *buffer);

VkCommandBuffer gpu_begin(const struct gpu *gpu);
/* Submits the commands, and waits for them. */
void gpu_finish(const struct gpu *gpu, VkCommandBuffer commands);

#endif
