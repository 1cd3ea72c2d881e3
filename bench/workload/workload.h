/* An ordinary Vulkan program for the benchmarks to run. It knows nothing of any layer. */
#ifndef SPVD_BENCH_WORKLOAD_H
#define SPVD_BENCH_WORKLOAD_H

#include <time.h>

#include "tests/support/vulkan/gpu.h"

/* The size at which a GPU is measured. */
#define FULL_SIZE 2048u

struct elapsed {
    double wall_ms, cpu_ms; /* the second is of the whole process */
};

struct workload {
    struct gpu gpu;
    VkPhysicalDeviceProperties properties;
    const char *name;
    const char *result_path; /* NULL to keep no result */
    uint32_t size;
    uint32_t rounds;
    bool unoptimised;
    bool overruns;            /* an engine's workload gives its shaders too little of one buffer */
    struct elapsed compiling; /* so far */
    bool uses_descriptor_buffer; /* in place of an engine's sets */
    struct gpu_buffer descriptors;
    VkDeviceSize descriptors_used;
    VkPipelineCreateFlags pipeline_flags;
};

/* Each prints its figures as members of a JSON object, with a comma after every one. */
void run_kernel(struct workload *work);
void run_scene(struct workload *work);
void run_draws(struct workload *work);

/* timing.c */

typedef void record_function(VkCommandBuffer commands, const void *data);

double clock_ms(clockid_t clock);
/* The two calls around whatever counts as compile time. */
void begin_compiling(struct workload *work);
void end_compiling(struct workload *work);
/* Records and submits anew for each round, as a frame does, and prints the best device time and the
 * compile time. prepare records what comes before each round and is not timed; it may be NULL. */
void print_device_time(struct workload *work, record_function *prepare, record_function *record,
                       const void *data);

/* memory.c */

#define TRANSFERS (VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT)

struct image {
    VkImage handle;
    VkImageView view;
    VkExtent2D extent;
};

/* The same numbers on every run. */
uint32_t random_below(uint32_t *state, uint32_t limit);
float random_between(uint32_t *state, float low, float high);
/* With no contents, these two write zeros. */
void fill_buffer(struct gpu *gpu, VkBuffer buffer, const void *contents, size_t size);
VkBuffer local_buffer(struct gpu *gpu, VkBufferUsageFlags usage, const void *contents, size_t size);
uint64_t address_of(struct gpu *gpu, VkBuffer buffer);
/* It is left in VK_IMAGE_LAYOUT_UNDEFINED. */
struct image local_image(struct gpu *gpu, VkFormat format, VkExtent2D extent, uint32_t levels,
                         VkImageUsageFlags usage);
VkSampler make_trilinear_sampler(struct gpu *gpu);
/* Random colours with every mip level, and a trilinear sampler. The side is a power of two. */
void make_textures(struct gpu *gpu, uint32_t side, VkDescriptorImageInfo *out, uint32_t count);
/* A copy, which lasts as long as the device. */
void *read_buffer(struct gpu *gpu, VkBuffer buffer, size_t size);
void save_buffer(struct workload *work, VkBuffer buffer, size_t size);
void save_image(struct workload *work, const struct image *image, VkImageLayout layout);

/* binding.c */

#define DESCRIPTOR_BUFFER_USAGE                                                                    \
    (VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT |                                          \
     VK_BUFFER_USAGE_SAMPLER_DESCRIPTOR_BUFFER_BIT_EXT)

struct binding {
    VkDescriptorType type;
    uint32_t count;
    const VkDescriptorBufferInfo *buffers;
    const VkDescriptorImageInfo *images;
};

VkDescriptorSetLayout make_set_layout(struct gpu *gpu, VkShaderStageFlags stages,
                                      const struct binding *bindings, uint32_t count);
/* Holds set_count sets like this one. */
VkDescriptorPool make_pool(struct gpu *gpu, const struct binding *bindings, uint32_t count,
                           uint32_t set_count);
VkDescriptorSet make_set(struct gpu *gpu, VkDescriptorPool pool, VkDescriptorSetLayout layout,
                         const struct binding *bindings, uint32_t count);
/* Reads shaders/bench-NAME.SUFFIX, as spirv-opt leaves it unless the workload says otherwise. */
VkPipelineShaderStageCreateInfo load_stage(struct workload *work, const char *name,
                                           VkShaderStageFlagBits stage);
VkPipeline make_compute_pipeline(struct workload *work, const char *name, VkPipelineLayout layout);

/* raster.c */

struct target {
    struct image colour, depth;
};

/* A pre-pass writes only depth. What follows it writes only colour, where the depth is equal. */
enum raster_pass { RASTER_ONLY_PASS, RASTER_PREPASS, RASTER_AFTER_PREPASS };

struct raster {
    const char *vertex, *fragment; /* names for load_stage */
    enum raster_pass pass;
};

struct target make_target(struct gpu *gpu, VkExtent2D extent);
/* For depth-tested triangles. */
VkPipeline make_raster_pipeline(struct workload *work, struct raster drawing,
                                const struct target *target, VkPipelineLayout layout,
                                const VkPipelineVertexInputStateCreateInfo *input);
void begin_rendering(VkCommandBuffer commands, const struct target *target, bool clear);

#endif
