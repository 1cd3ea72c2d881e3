/* arguments STEP...: commands that read their arguments from one buffer, which the device fills.
 * The results are the points that were drawn and the workgroups that ran. */
#ifndef SPVD_TESTS_LAYER_ARGUMENTS_H
#define SPVD_TESTS_LAYER_ARGUMENTS_H

#include "steps.h"

enum { ARGUMENT_WORDS = 1 << 14 };

struct arguments {
    struct stream stream;
    struct buffer data;
    VkPipelineLayout layout;
    VkPipeline drawing;
    struct buffer vertices, instances, indices;
    bool draws_in_secondaries;
    VkAccelerationStructureKHR structure; /* the last that was built */
    VkDeviceAddress structure_address;
};

static inline VkDeviceAddress word_address(const struct arguments *arguments, uint32_t word)
{
    return arguments->data.address + sizeof(uint32_t) * word;
}

/* argument_inputs.c: builds and copies. Returns whether it knows the step. */
bool record_input(struct arguments *arguments);

#endif
