/* Twelve workloads in the shapes that engines have, and what they are built from. */
#ifndef SPVD_BENCH_WORKLOAD_ENGINE_H
#define SPVD_BENCH_WORKLOAD_ENGINE_H

#include "bench/workload/engine/sets.h"

void run_deferred(struct workload *work);
void run_cull(struct workload *work);
void run_radix(struct workload *work);
void run_bvh(struct workload *work);
void run_blur(struct workload *work);
void run_particles(struct workload *work);
void run_tiny(struct workload *work);
void run_forward(struct workload *work);
void run_foliage(struct workload *work);
void run_prepassed(struct workload *work);
void run_skin(struct workload *work);
void run_pull(struct workload *work);

/* engine.c */

struct vec4 {
    float x, y, z, w;
};

struct mat4 {
    struct vec4 columns[4];
};

/* A compute pipeline with one set. */
struct step {
    VkPipeline pipeline;
    VkPipelineLayout layout;
    struct set set;
    VkDescriptorSetLayout set_layout;
};

/* Each takes what a workload has at FULL_SIZE: a length, a count that grows as an area does, and an
 * extent. */
uint32_t scaled_length(const struct workload *work, uint32_t full);
uint32_t scaled_count(const struct workload *work, uint32_t full);
VkExtent2D scaled_extent(const struct workload *work, uint32_t width, uint32_t height);
uint32_t groups_for(uint32_t items, uint32_t group_size);

struct mat4 placement(float scale, float x, float y, float z);
/* In a cube of that half width around the origin. */
struct vec4 random_point(uint32_t *seed, float reach, float w);

/* With no contents, these hold zeros. */
struct resource uniform_buffer(struct gpu *gpu, const void *contents, size_t size);
struct resource storage_buffer(struct gpu *gpu, const void *contents, size_t size);
/* The same buffer. If the workload is to overrun, only an eighth of it is bound. */
struct resource cut_short(const struct workload *work, struct resource buffer);
struct resource storage_image(struct gpu *gpu, VkExtent2D extent);
/* Smooth waves, so that neighbouring pixels take like paths, as in a real picture. */
struct resource wavy_texture(struct gpu *gpu, uint32_t *seed, VkExtent2D extent);

/* With room for push(). It also has the driver load its compiler, which no workload should pay for.
 */
VkPipelineLayout layout_of(struct workload *work, const VkDescriptorSetLayout *sets,
                           uint32_t count);
/* With the shader that bears the workload's name. */
struct step make_step(struct workload *work, const struct resource *resources, uint32_t count);

void bind_step(VkCommandBuffer commands, const struct step *step);
void push(VkCommandBuffer commands, VkPipelineLayout layout, const void *values, uint32_t size);
void compute_barrier(VkCommandBuffer commands);
void copy_buffer(VkCommandBuffer commands, const struct resource *from, const struct resource *to);
void clear_buffer(VkCommandBuffer commands, const struct resource *buffer);

/* sphere.c */

#define SPHERE_JOINTS 64u

/* The texture's coordinates are the last components of the position and the normal. */
struct sphere_vertex {
    struct vec4 position, normal, weights;
    uint32_t joints[4];
};

struct sphere {
    struct sphere_vertex *vertices;
    uint32_t (*triangles)[3];
    uint32_t vertex_count, triangle_count;
};

/* A bumpy sphere of about side x side quads, in an order that suits a vertex cache. */
struct sphere make_bumpy_sphere(uint32_t side);
void free_sphere(struct sphere *sphere);

#endif
