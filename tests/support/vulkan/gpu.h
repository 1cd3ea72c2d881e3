/* The Vulkan device of every test and benchmark, and its objects, which are freed together. These
 * end the process when they fail, and skip the test if the driver lacks something. */
#ifndef SPVD_TESTS_SUPPORT_VULKAN_GPU_H
#define SPVD_TESTS_SUPPORT_VULKAN_GPU_H

#include <stdbool.h>
#include <vulkan/vulkan.h>

#include "tests/support/support.h"

#define VK_TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
/* The first demands VK_SUCCESS, and the second takes any result but an error. */
#define VK_MUST(call) gpu_check(call, #call, false)
#define VK_CHECK(call) gpu_check(call, #call, true)
/* A command that the loader may not export. */
#define GPU_FUNCTION(gpu, name) ((PFN_##name)gpu_find_command(gpu, #name))
#define GPU_CALL(gpu, name, ...) GPU_FUNCTION(gpu, name)(__VA_ARGS__)
/* These remember a VkKIND for gpu_release(). The second calls vkCreateKIND first. */
#define GPU_OWN(gpu, kind, handle) gpu_own(gpu, "vkDestroy" #kind, (uint64_t)(handle))
#define GPU_CREATE(gpu, kind, info, out)                                                           \
    (VK_MUST(vkCreate##kind((gpu)->device, info, NULL, out)), GPU_OWN(gpu, kind, *(out)))
#define GPU_DESTROY(gpu, handle) gpu_destroy(gpu, (uint64_t)(handle))

#define GPU_MAPPABLE (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)

struct gpu {
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    VkPhysicalDeviceLimits limits;
    bool is_cpu;
    VkDevice device;
    uint32_t queue_family, queue_count;
    VkQueue queue, second_queue; /* the same if the device has only one */
    bool has_addresses;          /* every buffer gets one */
    unsigned complaints;         /* errors from the validation layer */
    struct gpu_object *objects;
};

/* ---- gpu.c ---- */

struct gpu_options {
    uint32_t minor_version;
    bool validate; /* with Khronos' layer, where it is installed */
    bool headless_surface;
    bool surface_maintenance; /* beside that */
    /* Hears validation messages from information up. If it is NULL, errors count as complaints. */
    PFN_vkDebugUtilsMessengerCallbackEXT listener;
};

void gpu_check(VkResult result, const char *call, bool may_be_partial);
PFN_vkVoidFunction gpu_find_command(const struct gpu *gpu, const char *name);
bool gpu_has_extension(const struct gpu *gpu, const char *name);
/* Fills a struct that extends VkPhysicalDeviceProperties2. */
void gpu_read_properties(const struct gpu *gpu, void *properties);

void gpu_open(struct gpu *gpu, const struct gpu_options *options);
void gpu_close(struct gpu *gpu);
/* Replaces the device. It adds one or two queues to info. */
void gpu_replace_device(struct gpu *gpu, VkDeviceCreateInfo info, uint32_t most_queues);

void gpu_own(struct gpu *gpu, const char *destructor, uint64_t handle);
void gpu_destroy(struct gpu *gpu, uint64_t handle);
/* Destroys all that is owned, the newest first. */
void gpu_release(struct gpu *gpu);

/* ---- features.c ---- */

/* A device with addresses, and exactly these features and extensions, by their Vulkan names. */
void gpu_create_device(struct gpu *gpu, const char *const *features, size_t count);

/* ---- memory.c ---- */

struct gpu_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    uint64_t address;
    uint8_t *bytes;
};

VkDeviceMemory gpu_allocate(struct gpu *gpu, VkMemoryRequirements needs,
                            VkMemoryPropertyFlags wanted);
VkBuffer gpu_unbound_buffer(struct gpu *gpu, size_t size, VkBufferUsageFlags usage,
                            VkMemoryRequirements *needs);
/* To its memory. It gets its address. */
void gpu_bind_buffer(struct gpu *gpu, struct gpu_buffer *buffer, size_t offset);
/* Mapped, coherent and zeroed, in memory of its own. The first starts wherever that memory does,
 * and the second on any alignment that Vulkan may ask of an address. */
struct gpu_buffer gpu_mapped_buffer(struct gpu *gpu, size_t size, VkBufferUsageFlags usage);
struct gpu_buffer gpu_buffer(struct gpu *gpu, size_t size, VkBufferUsageFlags usage);

/* In two dimensions, with one level, layer and sample. */
VkImageCreateInfo gpu_image_info(VkFormat format, VkExtent2D extent, VkImageUsageFlags usage);
/* In the device's own memory, and in VK_IMAGE_LAYOUT_UNDEFINED. */
VkImage gpu_image(struct gpu *gpu, const VkImageCreateInfo *info);
/* These take every level and layer. */
VkImageViewCreateInfo gpu_view_info(VkImage image, VkImageViewType type, VkFormat format,
                                    VkImageAspectFlags aspect);
VkImageView gpu_view(struct gpu *gpu, VkImage image, VkImageViewType type, VkFormat format,
                     VkImageAspectFlags aspect);
void gpu_change_layout(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspect,
                       VkImageLayout from, VkImageLayout to);

/* ---- pipelines.c ---- */

/* binding_flags and chain may be NULL. */
VkDescriptorSetLayout gpu_set_layout(struct gpu *gpu, VkDescriptorSetLayoutCreateFlags flags,
                                     const VkDescriptorSetLayoutBinding *bindings,
                                     const VkDescriptorBindingFlags *binding_flags, uint32_t count,
                                     const void *chain);
/* Holds set_count sets of those bindings. */
VkDescriptorPool gpu_descriptor_pool(struct gpu *gpu, VkDescriptorPoolCreateFlags flags,
                                     const VkDescriptorSetLayoutBinding *bindings, uint32_t count,
                                     uint32_t set_count, const void *chain);
/* variable_count is 0 for a layout without one. */
VkDescriptorSet gpu_set(struct gpu *gpu, VkDescriptorPool pool, VkDescriptorSetLayout layout,
                        uint32_t variable_count);
VkPipelineLayout gpu_pipeline_layout(struct gpu *gpu, uint32_t set_count,
                                     const VkDescriptorSetLayout *sets, uint32_t range_count,
                                     const VkPushConstantRange *ranges);
/* With the entry point "main". The second reads a module as test_read_shader() does. */
VkPipelineShaderStageCreateInfo gpu_stage(struct gpu *gpu, VkShaderStageFlagBits stage,
                                          const uint32_t *code, size_t size);
VkPipelineShaderStageCreateInfo gpu_read_stage(struct gpu *gpu, VkShaderStageFlagBits stage,
                                               const char *name);
VkPipeline gpu_compute_pipeline(struct gpu *gpu, const VkComputePipelineCreateInfo *info);
/* What the result points to. */
struct gpu_fixed_state {
    VkViewport viewport;
    VkRect2D scissor;
    VkPipelineInputAssemblyStateCreateInfo assembly;
    VkPipelineViewportStateCreateInfo viewports;
    VkPipelineRasterizationStateCreateInfo rasterization;
    VkPipelineMultisampleStateCreateInfo multisample;
    VkPipelineColorBlendAttachmentState colour;
    VkPipelineColorBlendStateCreateInfo blend;
};
/* For triangles, with one sample, one colour and no tests. */
VkGraphicsPipelineCreateInfo gpu_plain_graphics(struct gpu_fixed_state *state, VkExtent2D extent);
VkPipeline gpu_graphics_pipeline(struct gpu *gpu, const VkGraphicsPipelineCreateInfo *info);

/* ---- commands.c ---- */

VkCommandPool gpu_command_pool(struct gpu *gpu, VkCommandPoolCreateFlags flags);
VkCommandBuffer gpu_allocate_commands(struct gpu *gpu, VkCommandPool pool,
                                      VkCommandBufferLevel level);
void gpu_begin_commands(VkCommandBuffer commands, VkCommandBufferUsageFlags usage);
/* A primary, from a pool of its own. */
VkCommandBuffer gpu_begin(struct gpu *gpu);
/* Orders everything before it against everything after it, the host included. */
void gpu_barrier(VkCommandBuffer commands);
void gpu_submit(VkQueue queue, VkCommandBuffer commands, VkFence fence);
/* Ends the command buffer first, with a barrier. */
void gpu_submit_and_wait(struct gpu *gpu, VkCommandBuffer commands);

#endif
