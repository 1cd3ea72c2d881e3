/* A Vulkan device with exactly the features asked for, and objects that are freed together. */
#ifndef SPVD_TESTS_GPU_H
#define SPVD_TESTS_GPU_H

#include <stdbool.h>
#include <vulkan/vulkan.h>

#include "tests/support/support.h"

#define VK_TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define VK_MUST(call) gpu_must(call, #call)
#define GPU_FUNCTION(gpu, name) ((PFN_##name)vkGetDeviceProcAddr((gpu)->device, #name))
/* Calls vkCreateKIND, and remembers the object for gpu_release(). */
#define GPU_CREATE(gpu, kind, info, out)                                                           \
    (VK_MUST(vkCreate##kind((gpu)->device, info, NULL, out)),                                      \
     gpu_own(gpu, "vkDestroy" #kind, (uint64_t)(*(out))))

struct gpu_object;

struct gpu {
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    VkDevice device;
    uint32_t queue_family;
    unsigned complaints; /* errors from the validation layer */
    struct gpu_object *objects;
};

/* Mapped, coherent, zeroed and addressable. */
struct gpu_buffer {
    VkBuffer handle;
    uint64_t address;
    uint8_t *bytes;
};

void gpu_must(VkResult result, const char *call);

/* With validate, uses Khronos' validation layer where it is installed. */
void gpu_open(struct gpu *gpu, bool validate);
void gpu_close(struct gpu *gpu);
/* Replaces the device. Features go by their Vulkan names; skips the test if one is missing. */
void gpu_create_device(struct gpu *gpu, const char *const *features, size_t count);

void gpu_own(struct gpu *gpu, const char *destructor, uint64_t handle);
void gpu_release(struct gpu *gpu);

VkDeviceMemory gpu_allocate(struct gpu *gpu, VkMemoryRequirements needs, bool for_buffer);
struct gpu_buffer gpu_buffer(struct gpu *gpu, size_t size, VkBufferUsageFlags usage);

VkCommandBuffer gpu_begin(struct gpu *gpu);
/* Orders everything before it against everything after it, the host included. */
void gpu_barrier(VkCommandBuffer commands);
void gpu_submit_and_wait(struct gpu *gpu, VkCommandBuffer commands);

#endif
