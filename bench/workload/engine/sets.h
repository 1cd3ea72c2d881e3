/* An engine's sets: each from a pool, or all of them in one descriptor buffer. */
#ifndef SPVD_BENCH_WORKLOAD_SETS_H
#define SPVD_BENCH_WORKLOAD_SETS_H

#include "bench/workload/workload.h"

#define ENGINE_STAGES                                                                              \
    (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT)

/* A buffer or an image, as a descriptor of some type. Images stay in VK_IMAGE_LAYOUT_GENERAL. */
struct resource {
    VkDescriptorType type;
    uint32_t parts; /* of a dynamic uniform buffer: how many ranges follow each other in it */
    VkDescriptorBufferInfo buffer;
    struct image image;
};

struct set {
    VkDescriptorSet handle;
    PFN_vkCmdSetDescriptorBufferOffsetsEXT set_offsets; /* NULL unless it is in a buffer */
    VkDeviceSize offset;                                /* there */
    VkDeviceSize step; /* from one part to the next, or 0 if it has no dynamic buffer */
};

/* Every set that is made after this lies in it. */
void make_descriptor_buffer(struct workload *work);
/* These have a binding for each resource. set_of() makes the layout if it is null. */
VkDescriptorSetLayout set_layout_of(struct workload *work, const struct resource *resources,
                                    uint32_t count);
struct set set_of(struct workload *work, VkDescriptorSetLayout *layout,
                  const struct resource *resources, uint32_t count);
/* A dynamic buffer shows that part. */
void bind_sets(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipelineLayout layout,
               const struct set *sets, uint32_t count, uint32_t part);
void bind_compute_set(VkCommandBuffer commands, VkPipelineLayout layout, struct set set);

#endif
