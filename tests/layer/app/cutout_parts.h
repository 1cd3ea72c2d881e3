/* What the two files of the scenario `cutout` share. */
#ifndef SPVD_TESTS_LAYER_CUTOUT_PARTS_H
#define SPVD_TESTS_LAYER_CUTOUT_PARTS_H

#include "app.h"

#define COLOUR_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define DEPTH_FORMAT VK_FORMAT_D32_SFLOAT_S8_UINT
#define DEPTH_STENCIL (VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT)
#define GRAPHICS VK_PIPELINE_BIND_POINT_GRAPHICS
#define STAGES (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT)

enum { PIXELS = 8, PAINT_WORDS = 4, CAPTURED_WORDS = 24 };

static const VkRect2D area = { .extent = { 4, 2 } };
static const VkPushConstantRange push_range = { STAGES, 0, 12 };

struct scene {
    struct app *app;
    struct image colour, depth;
    uint32_t colour_count;
    VkRenderPass pass; /* null for dynamic rendering */
    VkPipelineLayout layout;
    VkDescriptorSet set;
    VkDescriptorSetLayout set_layout;
    VkPipeline pipeline;
    uint64_t objects[2]; /* in its place, under "objects" */
    VkPipelineDepthStencilStateCreateInfo tests;
    struct buffer paints, arguments, captured;
    VkQueryPool queries;
};

static inline bool has(const struct scene *scene, const char *trait)
{
    return asked_for(scene->app, trait);
}

/* A pipeline, or shader objects. */
void cutout_make_shaders(struct scene *scene);
void cutout_bind(const struct scene *scene, VkCommandBuffer commands);
/* Of shader objects, one stage alone. */
void cutout_bind_vertex_shader(const struct scene *scene, VkCommandBuffer commands);

#endif
