/* What the files of the scenario `contents` share. */
#ifndef SPVD_TESTS_LAYER_CONTENT_PARTS_H
#define SPVD_TESTS_LAYER_CONTENT_PARTS_H

#include "steps.h"

#define CONTENT_FORMAT VK_FORMAT_R32_SFLOAT
enum { CONTENT_SIDE = 8, MOST_SUBPASSES = 4 };

struct content_push {
    uint32_t verb, first, second;
    VkDeviceAddress address;
};

/* A render pass that is yet to be made. */
struct pass_plan {
    uint32_t subpass_count, dependency_count;
    uint32_t uses[MOST_SUBPASSES];
    VkAttachmentReference2 references[MOST_SUBPASSES];
    VkAttachmentReferenceStencilLayout stencils[MOST_SUBPASSES];
    VkSubpassDependency2 dependencies[2 * MOST_SUBPASSES];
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
    struct pass_plan plan;
    VkImage depth; /* with stencil; the first step that needs it makes it */
};

/* ---- content_draws.c ---- */

VkImageView view_contents(const struct contents *contents, uint32_t image,
                          VkImageSubresourceRange range);
/* Binds the set, and pushes the verb with two numbers. */
void bind_contents(const struct contents *contents, VkPipelineBindPoint point, uint32_t verb,
                   const uint32_t *numbers);
/* Begins its pass, with its target. */
void begin_content_pass(struct contents *contents);
/* Returns whether it knows the step. */
bool record_drawing(struct contents *contents);

/* ---- content_passes.c ---- */

bool record_planning(struct contents *contents);

#endif
