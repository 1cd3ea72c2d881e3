/* What never changes about a VkDevice once it is made. */
#ifndef SPVD_LAYER_CORE_GPU_H
#define SPVD_LAYER_CORE_GPU_H

#include "client/layer/vk/next.h"

#include <spvd/shader.h>
#include <spvd/spvd.h>
#include <stdbool.h>

enum { MAX_QUEUE_FAMILIES = 32 };

/* Of the kinds of descriptor that a layout may have only so many of. */
struct descriptor_counts {
    uint64_t storage_buffers, dynamic_storage_buffers, dynamic_buffers, resources;
};

/* The most workgroups or rays along each axis, and in all. A total of 0 is no limit. */
struct launch_limits {
    uint32_t sides[3], total;
};

/* What `draw` and `operand` hold commands to. */
struct draw_rules {
    struct launch_limits tasks, meshes, rays;
    bool allows_first_instance, allows_any_depth;
    bool has_robust_vertices, has_robust_indices;
    bool has_loose_structures; /* an instance may name one that is no object */
    bool can_count_draws;      /* from a buffer, which is how a bad draw is skipped */
};

/* Sizes are by class, and 0 for a descriptor that cannot be known by its bytes. */
struct buffer_descriptors {
    uint32_t sizes[SPVD_DESCRIPTOR_CLASSES];
    bool are_enabled, split_combined_arrays;
};

struct heap_descriptors {
    uint32_t sizes[SPVD_DESCRIPTOR_CLASSES];
    uint32_t data_size, root_offset; /* of push data */
    bool are_enabled;
    bool have_unseen_pushes; /* by NVIDIA's generated commands */
};

struct gpu {
    VkDevice handle;
    VkPhysicalDevice physical;
    PFN_vkGetPhysicalDeviceFormatProperties2 get_format_properties;
    struct device_commands next;
    PFN_vkSetDeviceLoaderData set_loader_data;

    VkPhysicalDeviceLimits limits;
    VkPhysicalDeviceMemoryProperties memory;
    /* For the sets that are not updated after binding, and for all. */
    struct descriptor_counts descriptor_limits, after_bind_limits;
    /* A device without queues only compiles, and may have no buffers. */
    uint32_t families[MAX_QUEUE_FAMILIES], family_count;
    uint32_t filling_families; /* a bit for each whose queues can fill a buffer */
    uint32_t computing_families;
    uint8_t timestamp_bits[MAX_QUEUE_FAMILIES]; /* 0 unless it can also reset and copy queries */
    struct draw_rules rules;
    struct buffer_descriptors buffers;
    struct heap_descriptors heaps;
    uint64_t features;    /* enum spvd_feature */
    uint32_t robustness;  /* enum spvd_robustness */
    bool lends_addresses; /* bufferDeviceAddress is on for the layer's sake alone */
    bool has_data_graphs, has_wide_format_features, is_cpu, is_old_lavapipe;
    uint32_t request_flags;  /* enum spvd_request_flag: those that every shader has */
    uint32_t subgroup_flags; /* those that a shader has in one of these stages: */
    VkShaderStageFlags subgroup_stages;
    bool shares_semaphores; /* so work can start without a call that the layer sees */

    /* What a root is bound with. The layouts are null on a device that goes unchecked. */
    VkPushConstantRange merged_range; /* every byte, for every stage */
    VkPipelineLayout push_layout;     /* has that range, and no sets */
    VkDescriptorSetLayout root_set_layout, empty_set_layout;
    uint32_t root_set;
};

bool gpu_create_layouts(struct gpu *gpu);
void gpu_destroy_layouts(const struct gpu *gpu);

/* For the layer's own use, by device address and on any queue. Each gives null on failure. */
VkBuffer gpu_create_buffer(const struct gpu *gpu, VkDeviceSize size);
VkDeviceMemory gpu_allocate(const struct gpu *gpu, VkDeviceSize size, uint32_t type);

struct local_memory {
    VkBuffer buffer;
    VkDeviceMemory memory;
    uint64_t address;
};

/* In the device's own memory, unless that and what is taken already would pass an eighth of it. */
bool gpu_create_local(const struct gpu *gpu, VkDeviceSize size, VkDeviceSize taken,
                      struct local_memory *out);
/* Takes one that is all zeros. */
void gpu_free_local(const struct gpu *gpu, struct local_memory *local);

/* One that is recorded once, from a pool that is made if it is null; or null. It is for
 * simultaneous use, since the layer sees that work has ended a moment before Vulkan says so. */
VkCommandBuffer gpu_begin_own_commands(const struct gpu *gpu, VkCommandPool *pool, uint32_t family);

/* A global one. */
void gpu_record_barrier(const struct gpu *gpu, VkCommandBuffer commands, VkPipelineStageFlags from,
                        VkAccessFlags written, VkPipelineStageFlags to, VkAccessFlags access);

uint64_t gpu_buffer_address(const struct gpu *gpu, VkBuffer buffer);

/* The state that this device's shaders expect of a null descriptor. */
static inline uint32_t gpu_null_state(const struct gpu *gpu)
{
    return gpu->robustness & SPVD_ROBUST_NULL_DESCRIPTORS ? SPVD_STATE_NULL : SPVD_STATE_UNLIMITED;
}

#endif
