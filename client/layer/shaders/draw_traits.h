/* What decides whether a draw may have early fragment tests, or a probe. Each trait is fixed by the
 * pipeline and its shaders, or is dynamic state. */
#ifndef SPVD_LAYER_SHADERS_DRAW_TRAITS_H
#define SPVD_LAYER_SHADERS_DRAW_TRAITS_H

#include "client/layer/vk/api.h"
#include "common/arena.h"

enum draw_trait {
    TESTS_DEPTH = 1 << 0,
    WRITES_DEPTH = 1 << 1,
    DEFEATS_PROBE = 1 << 2, /* by its depth test */
    TESTS_STENCIL = 1 << 3,
    /* Times a VkStencilFaceFlags: an operation other than KEEP, and a write mask that is not 0. */
    HAS_STENCIL_OP = 1 << 4,
    HAS_STENCIL_MASK = 1 << 6,
    HAS_ALPHA_TO_COVERAGE = 1 << 8,
    MASKS_SAMPLES = 1 << 9,
    READS_OWN_DEPTH = 1 << 10,
    TESTS_REPRESENTATIVES = 1 << 11,
    HAS_COLOUR_MASKS = 1 << 12, /* it only tells whether they are dynamic */
    DYNAMIC_TRAITS = (1 << 13) - 1,

    DISCARDS = 1 << 13,
    IS_QUERIED = 1 << 14,
    HAS_NOTHING_TO_TEST = 1 << 15, /* no depth or stencil attachment */
    IS_OPAQUE = 1 << 16, /* a stage has side effects, or the layer does not see all of the draw */
};

struct draw_traits {
    uint32_t fixed, dynamic;
    VkGraphicsPipelineLibraryFlagsEXT parts; /* of a pipeline, that these are known of */
};

#define FRAGMENT_SHADER_PART VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT
#define FRAGMENT_OUTPUT_PART VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT

static inline void draw_traits_merge(struct draw_traits *traits, struct draw_traits more)
{
    traits->fixed |= more.fixed;
    traits->dynamic |= more.dynamic;
    traits->parts |= more.parts;
}

bool is_dynamic(const VkGraphicsPipelineCreateInfo *info, VkDynamicState state);
/* Of one that has the part before rasterization. */
bool never_rasterizes(const VkGraphicsPipelineCreateInfo *info);

/* Adds to the traits of a pipeline's libraries those of own_parts, which info describes. */
void draw_traits_add(struct draw_traits *traits, struct spvd_arena *arena,
                     const VkGraphicsPipelineCreateInfo *info, uint64_t flags,
                     VkGraphicsPipelineLibraryFlagsEXT own_parts);
/* Of the likeliest draw: one that tests and writes all that it may, and has no rarer state. */
uint32_t draw_traits_likely(struct draw_traits traits);

static inline bool has_stencil_op(VkStencilOp fail, VkStencilOp pass, VkStencilOp depth_fail)
{
    return fail != VK_STENCIL_OP_KEEP || pass != VK_STENCIL_OP_KEEP ||
           depth_fail != VK_STENCIL_OP_KEEP;
}

/* Under NOT_EQUAL, what a draw writes can let in a fragment that its probe has left out. ALWAYS
 * leaves none out. */
static inline bool defeats_probe(VkCompareOp depth_test)
{
    return depth_test == VK_COMPARE_OP_NOT_EQUAL || depth_test == VK_COMPARE_OP_ALWAYS;
}

bool masks_samples(const VkSampleMask *mask, uint32_t samples);

/* These take a mask of enum draw_trait. */
bool writes_stencil(uint32_t traits);
bool early_tests_would_show(uint32_t traits);
bool gains_by_early_tests(uint32_t traits);
bool gains_by_probe(uint32_t traits);

#endif
