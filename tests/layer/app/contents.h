/* contents WORDS STEP...: a buffer of that many words and two images, which nothing has written.
 * The images have 3 levels and 2 layers, and shaders see the first. */
#ifndef SPVD_TESTS_LAYER_CONTENTS_H
#define SPVD_TESTS_LAYER_CONTENTS_H

#include "steps.h"

#define CONTENT_FORMAT VK_FORMAT_R32_SFLOAT
enum { CONTENT_SIDE = 8 };

struct content_push {
    uint32_t verb, first, second;
    VkDeviceAddress address;
};

struct contents {
    struct stream stream;
    struct gpu_buffer buffer;
    VkBuffer staging;
    VkDeviceSize size;
    uint32_t offset; /* the buffer's dynamic one */
    VkImage images[2];
    VkPipelineLayout layout;
    VkDescriptorSet set;
    VkPipeline dispatching;
    VkImageView target;
    VkRenderPass pass; /* NULL in dynamic rendering */
    uint32_t subpass;
};

/* ---- content_draws.c ---- */

VkImageView view_contents(const struct contents *contents, uint32_t image,
                          VkImageSubresourceRange range);
/* Binds the set, and pushes the verb with two numbers. */
void bind_contents(const struct contents *contents, VkPipelineBindPoint point, uint32_t verb,
                   const uint32_t *numbers);
/* Returns whether it knows the step. */
bool record_drawing(struct contents *contents);

#endif
