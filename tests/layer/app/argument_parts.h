/* What the files of the scenario `arguments` share. */
#ifndef SPVD_TESTS_LAYER_ARGUMENT_PARTS_H
#define SPVD_TESTS_LAYER_ARGUMENT_PARTS_H

#include "steps.h"

enum { ARGUMENT_WORDS = 1 << 14, SPARE_WORD = ARGUMENT_WORDS / 2 };

struct builds {
    VkAccelerationStructureKHR numbered[4];
    VkAccelerationStructureKHR source, target; /* without a target, each build makes its own */
    VkAccelerationStructureKHR bottom;         /* the last of that level that was built */
    VkBuffer tops;                             /* holds those that `top` makes */
    VkDeviceAddress serialized;
    uint32_t last_geometry;
};

struct arguments {
    struct stream stream;
    struct buffer data;
    VkPipelineLayout layout;
    VkPipeline drawing;
    struct buffer vertices, instances, indices;
    bool draws_in_secondaries;
    struct builds builds;
    VkDescriptorSetLayout scene_layout;
    VkDescriptorSet scene;
};

static inline VkDeviceAddress word_address(const struct arguments *arguments, uint32_t word)
{
    return arguments->data.address + sizeof(uint32_t) * word;
}

/* It has 64 bytes, and memory beyond its end, which a command may read. All is zeros. */
struct gpu_buffer make_short_buffer(struct gpu *gpu, VkBufferUsageFlags usage);

/* Of the files called argument_*.c. Each returns whether it knows the step. */
bool record_input(struct arguments *arguments);
bool record_build(struct arguments *arguments);
bool record_ray(struct arguments *arguments);

#endif
