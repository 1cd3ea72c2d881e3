/* An ordinary Vulkan program that knows nothing of spvd. Each scenario uses Vulkan in one way, and
 * leaves words in the slots of a results buffer, which the program prints. */
#ifndef SPVD_TESTS_LAYER_APP_H
#define SPVD_TESTS_LAYER_APP_H

#include <stdbool.h>
#include <vulkan/vulkan.h>

#include "tests/support/support.h"

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(call) check_result(call, #call)
/* Calls a command that the loader may not export. */
#define CALL(gpu, name, ...) ((PFN_##name)find_command(gpu, #name))(__VA_ARGS__)

#define STORAGE VK_DESCRIPTOR_TYPE_STORAGE_BUFFER

enum { MOST_SLOTS = 256, MOST_OWNED = 256, MOST_EXTENSIONS = 4, INPUT_WORDS = 16 };

enum features {
    FEATURES_ALL,      /* all that the device has, but for robustness */
    FEATURES_INDEXING, /* the same, and descriptor indexing has to be among them */
    FEATURES_ROBUST,
    FEATURES_FEWEST, /* none that the layer needs, asked for from read-only memory */
};

struct gpu;

struct needs {
    uint32_t minor_version;
    enum features features;
    bool headless_surface;
    const char *extensions[MOST_EXTENSIONS];
    /* Has the last word on the device. May be NULL. */
    void (*adjust)(struct gpu *gpu, VkDeviceCreateInfo *info);
};

struct buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    uint32_t *words;
    VkDeviceAddress address;
};

struct image {
    VkImage handle;
    VkImageView view;
};

struct gpu {
    struct needs needs;
    char **arguments; /* of the scenario, up to a NULL */
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    VkPhysicalDeviceLimits limits;
    VkDevice device;
    VkQueue queue, second_queue; /* the same if the device has only one */
    VkCommandPool pool;
    VkCommandBuffer commands; /* always recording */

    struct buffer results;
    VkDescriptorSetLayout results_layout;
    VkDescriptorSet results_set;
    uint32_t slots_used;

    struct owned {
        VkObjectType type;
        uint64_t handle;
    } owned[MOST_OWNED];
    size_t owned_count;
};

#define VULKAN_1(minor) .needs.minor_version = (minor)

struct scenario {
    const char *name; /* NULL ends a list */
    void (*run)(struct gpu *gpu);
    struct needs needs;
};

extern const struct scenario address_scenarios[], delivery_scenarios[];
extern const struct scenario shader_scenarios[], draw_scenarios[], descriptor_scenarios[];
extern const struct scenario creation_scenarios[], generated_scenarios[], stream_scenarios[];
extern const struct scenario resource_scenarios[], command_scenarios[], layout_scenarios[];
extern const struct scenario report_scenarios[], line_scenarios[];
extern const struct scenario guest_scenarios[];

/* ---- gpu.c ---- */

void check_result(VkResult result, const char *call);
PFN_vkVoidFunction find_command(const struct gpu *gpu, const char *name);
bool has_extension(const struct gpu *gpu, const char *name);

/* The struct of that type among the features that a device is about to get. */
void *find_features(const VkDeviceCreateInfo *info, VkStructureType type);

/* Skips the test if the driver lacks something. */
struct gpu *gpu_open(const struct needs *needs);
void gpu_print_results(struct gpu *gpu);
void gpu_close(struct gpu *gpu);

/* What is owned is destroyed with the device, unless it is destroyed sooner. */
#define OWN(gpu, type, handle) own(gpu, VK_OBJECT_TYPE_##type, (uint64_t)(handle))
#define DESTROY(gpu, handle) destroy(gpu, (uint64_t)(handle))
#define NAME(gpu, type, handle, text) set_name(gpu, VK_OBJECT_TYPE_##type, (uint64_t)(handle), text)
void own(struct gpu *gpu, VkObjectType type, uint64_t handle);
void destroy(struct gpu *gpu, uint64_t handle);
void set_name(struct gpu *gpu, VkObjectType type, uint64_t handle, const char *text);

VkCommandBuffer begin_commands(struct gpu *gpu, VkCommandBufferLevel level,
                               VkCommandBufferUsageFlags usage);
void barrier(VkCommandBuffer commands);
void submit(VkQueue queue, VkCommandBuffer commands, VkFence fence);
/* Runs what has been recorded, waits for it, and records anew in the same command buffer. */
void flush(struct gpu *gpu);

/* ---- objects.c ---- */

VkDeviceMemory allocate(struct gpu *gpu, VkMemoryRequirements needs, VkMemoryPropertyFlags wanted,
                        bool addressed);
/* Its words count up from first. */
struct buffer make_buffer(struct gpu *gpu, uint32_t word_count, uint32_t first,
                          VkBufferUsageFlags more_usage);
/* 2 by 2, in the general layout, and with that value in every texel once the commands have run. */
struct image make_image(struct gpu *gpu, VkFormat format, uint32_t value);
/* The same for an image that has its memory. */
VkImageView fill_and_view(struct gpu *gpu, VkImage image, VkFormat format, uint32_t value);
VkSampler make_sampler(struct gpu *gpu);
VkFence make_fence(struct gpu *gpu);

/* Bindings from 0 of one type and count, and then perhaps a sampler. */
struct set_shape {
    VkDescriptorType type;
    uint32_t count;
    VkShaderStageFlags stages; /* 0 is all */
    uint32_t more_bindings;
    bool then_sampler;
    const VkSampler *immutable_sampler;
    VkDescriptorBindingFlags binding_flags;
    VkDescriptorSetLayoutCreateFlags flags;
    const void *chain;
    uint32_t variable_count;
};
#define SHAPE(...) (&(struct set_shape){ .type = __VA_ARGS__ })

VkDescriptorSetLayout make_set_layout(struct gpu *gpu, const struct set_shape *shape);
/* From a pool of its own. */
VkDescriptorSet make_set(struct gpu *gpu, VkDescriptorSetLayout layout,
                         const struct set_shape *shape);
void write_buffer(struct gpu *gpu, VkDescriptorSet set, VkDescriptorType type, uint32_t element,
                  VkBuffer buffer, VkDeviceSize range);
void write_image(struct gpu *gpu, VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                 VkImageView view, VkSampler sampler);
VkPipelineLayout make_layout(struct gpu *gpu, uint32_t set_count, const VkDescriptorSetLayout *sets,
                             uint32_t range_count, const VkPushConstantRange *ranges);
VkPipelineShaderStageCreateInfo make_stage(struct gpu *gpu, VkShaderStageFlagBits stage,
                                           const char *shader);

/* ---- probe.c: dispatches of layer-probe.comp ---- */

struct probe {
    struct gpu *gpu;
    VkShaderStageFlagBits stage;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkDescriptorSet set; /* unless it is pushed */
    VkPipeline pipeline;
};

#define PROBE_PUSH_SIZE 12
#define PROBE_SHAPE SHAPE(STORAGE, 4)

/* All but the pipeline. */
struct probe probe_layout(struct gpu *gpu, VkShaderStageFlagBits stage,
                          const struct set_shape *shape);
VkComputePipelineCreateInfo probe_pipeline_info(const struct probe *probe, const char *variant);
void probe_create_pipeline(struct probe *probe, const VkComputePipelineCreateInfo *info);
/* variant is such as ".image", or empty. */
struct probe probe_make(struct gpu *gpu, const char *variant, const struct set_shape *shape);

/* Element N has INPUT_WORDS - N words, which count up from 100 * (N + 1). */
void probe_inputs(struct gpu *gpu, VkDescriptorBufferInfo inputs[4]);
void probe_fill(const struct probe *probe);
/* With those inputs, and bound. */
struct probe probe_usual(struct gpu *gpu);

/* Dispatches another pipeline, which fills the push constants and has no set, and then binds the
 * probe's again. That disturbs nothing, unless a layer binds a set of its own. */
void probe_interrupt(const struct probe *probe);

void probe_bind(const struct probe *probe);
/* These take the next slot. */
void probe_push(const struct probe *probe, uint32_t element, uint32_t word);
void look(const struct probe *probe, uint32_t element, uint32_t word);
/* At the last word of element 2, which holds 313, and at the one after it. */
void look_twice(const struct probe *probe);

#endif
