#include "draw_traits.h"

#include "client/layer/vk/chain.h"
#include "common/macros.h"

#define BOTH_FACES(trait) ((trait)*VK_STENCIL_FACE_FRONT_AND_BACK)
#define TESTS (TESTS_DEPTH | TESTS_STENCIL)

/* An early test may come before the mask has taken samples away, would have written the depth
 * before the shader reads it, and turns the representative fragment test on. */
#define SHOWS_EARLY_TESTS (MASKS_SAMPLES | READS_OWN_DEPTH | TESTS_REPRESENTATIVES | IS_OPAQUE)

bool is_dynamic(const VkGraphicsPipelineCreateInfo *info, VkDynamicState state)
{
    for (uint32_t i = 0; info->pDynamicState && i < info->pDynamicState->dynamicStateCount; i++)
        if (info->pDynamicState->pDynamicStates[i] == state)
            return true;
    return false;
}

static uint32_t dynamic_traits(const VkGraphicsPipelineCreateInfo *info)
{
    static const struct {
        VkDynamicState state;
        uint32_t traits;
    } rows[] = {
        { VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE, TESTS_DEPTH },
        { VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE, WRITES_DEPTH },
        { VK_DYNAMIC_STATE_DEPTH_COMPARE_OP, DEFEATS_PROBE },
        { VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, TESTS_STENCIL },
        { VK_DYNAMIC_STATE_STENCIL_OP, BOTH_FACES(HAS_STENCIL_OP) },
        { VK_DYNAMIC_STATE_STENCIL_WRITE_MASK, BOTH_FACES(HAS_STENCIL_MASK) },
        { VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT, HAS_ALPHA_TO_COVERAGE },
        { VK_DYNAMIC_STATE_SAMPLE_MASK_EXT, MASKS_SAMPLES },
        { DYNAMIC_STATE_ATTACHMENT_FEEDBACK_LOOP_ENABLE, READS_OWN_DEPTH },
        { VK_DYNAMIC_STATE_REPRESENTATIVE_FRAGMENT_TEST_ENABLE_NV, TESTS_REPRESENTATIVES },
        { VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT, HAS_COLOUR_MASKS },
    };
    uint32_t traits = 0;
    for (size_t i = 0; i < ARRAY_LEN(rows); i++)
        traits |= is_dynamic(info, rows[i].state) ? rows[i].traits : 0;
    return traits;
}

bool never_rasterizes(const VkGraphicsPipelineCreateInfo *info)
{
    return !is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE) &&
           (!info->pRasterizationState || info->pRasterizationState->rasterizerDiscardEnable);
}

bool masks_samples(const VkSampleMask *mask, uint32_t samples)
{
    for (uint32_t i = 0; mask && i < samples; i++)
        if (!(mask[i / 32] >> i % 32 & 1))
            return true;
    return false;
}

static uint32_t multisample_traits(const VkGraphicsPipelineCreateInfo *info, uint32_t dynamic)
{
    const VkPipelineMultisampleStateCreateInfo *state = info->pMultisampleState;
    if (!state)
        return 0;
    uint32_t samples = is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT)
                           ? 32
                           : state->rasterizationSamples;
    bool masks = !(dynamic & MASKS_SAMPLES) && masks_samples(state->pSampleMask, samples);
    return (masks ? MASKS_SAMPLES : 0) | (state->alphaToCoverageEnable ? HAS_ALPHA_TO_COVERAGE : 0);
}

static uint32_t stencil_traits(const VkStencilOpState *state, VkStencilFaceFlags face)
{
    bool has_op = has_stencil_op(state->failOp, state->passOp, state->depthFailOp);
    return ((has_op ? HAS_STENCIL_OP : 0) | (state->writeMask ? HAS_STENCIL_MASK : 0)) * face;
}

static uint32_t depth_stencil_traits(struct spvd_arena *arena,
                                     const VkGraphicsPipelineCreateInfo *info)
{
    if (!info->pDepthStencilState)
        return 0;
    /* The pointer may be wild in a subpass without depth. All its flags are for ordered access. */
    const VkPipelineDepthStencilStateCreateInfo *state =
        copy_unknown_struct(arena, info->pDepthStencilState);
    if (!state || state->flags)
        return IS_OPAQUE;
    return (state->depthTestEnable ? TESTS_DEPTH : 0) |
           (state->depthWriteEnable ? WRITES_DEPTH : 0) |
           (defeats_probe(state->depthCompareOp) ? DEFEATS_PROBE : 0) |
           (state->stencilTestEnable ? TESTS_STENCIL : 0) |
           stencil_traits(&state->front, VK_STENCIL_FACE_FRONT_BIT) |
           stencil_traits(&state->back, VK_STENCIL_FACE_BACK_BIT);
}

static bool may_have_depth_or_stencil(const VkGraphicsPipelineCreateInfo *info)
{
    const VkPipelineRenderingCreateInfo *formats =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    return info->renderPass ||
           (formats && (formats->depthAttachmentFormat || formats->stencilAttachmentFormat));
}

static struct draw_traits of_fragment_shader(struct spvd_arena *arena,
                                             const VkGraphicsPipelineCreateInfo *info)
{
    const VkPipelineRepresentativeFragmentTestStateCreateInfoNV *representative = chain_find(
        info->pNext, VK_STRUCTURE_TYPE_PIPELINE_REPRESENTATIVE_FRAGMENT_TEST_STATE_CREATE_INFO_NV);
    uint32_t dynamic = dynamic_traits(info) & ~(uint32_t)HAS_COLOUR_MASKS;
    uint32_t fixed = depth_stencil_traits(arena, info);
    if (representative && representative->representativeFragmentTestEnable)
        fixed |= TESTS_REPRESENTATIVES;
    return (struct draw_traits){ .fixed = fixed & ~dynamic, .dynamic = dynamic };
}

static struct draw_traits of_fragment_output(const VkGraphicsPipelineCreateInfo *info)
{
    uint32_t dynamic = dynamic_traits(info) &
                       (HAS_ALPHA_TO_COVERAGE | MASKS_SAMPLES | READS_OWN_DEPTH | HAS_COLOUR_MASKS);
    uint32_t fixed = multisample_traits(info, dynamic) |
                     (may_have_depth_or_stencil(info) ? 0 : HAS_NOTHING_TO_TEST);
    return (struct draw_traits){ .fixed = fixed & ~dynamic, .dynamic = dynamic };
}

void draw_traits_add(struct draw_traits *traits, struct spvd_arena *arena,
                     const VkGraphicsPipelineCreateInfo *info, uint64_t flags,
                     VkGraphicsPipelineLibraryFlagsEXT own_parts)
{
    traits->parts |= own_parts;
    if (flags & VK_PIPELINE_CREATE_DEPTH_STENCIL_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT)
        traits->fixed |= READS_OWN_DEPTH;
    /* Pointers to the later state may then be wild. */
    if (own_parts & VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT &&
        never_rasterizes(info))
        traits->fixed |= IS_OPAQUE;
    if (traits->fixed & IS_OPAQUE)
        return;
    if (own_parts & FRAGMENT_SHADER_PART)
        draw_traits_merge(traits, of_fragment_shader(arena, info));
    if (own_parts & FRAGMENT_OUTPUT_PART)
        draw_traits_merge(traits, of_fragment_output(info));
}

uint32_t draw_traits_likely(struct draw_traits traits)
{
    const uint32_t rare = DEFEATS_PROBE | HAS_ALPHA_TO_COVERAGE | MASKS_SAMPLES | READS_OWN_DEPTH |
                          TESTS_REPRESENTATIVES;
    return traits.fixed | (traits.dynamic & ~rare);
}

bool writes_stencil(uint32_t traits)
{
    return traits & TESTS_STENCIL &&
           BOTH_FACES(1U) & traits / HAS_STENCIL_OP & traits / HAS_STENCIL_MASK;
}

/* A sample that the shader takes away must not have been written or counted. */
bool early_tests_would_show(uint32_t traits)
{
    bool leaves_trace = (traits & TESTS_DEPTH && traits & WRITES_DEPTH) || writes_stencil(traits) ||
                        traits & IS_QUERIED;
    return traits & SHOWS_EARLY_TESTS ||
           (traits & (DISCARDS | HAS_ALPHA_TO_COVERAGE) && leaves_trace);
}

bool gains_by_early_tests(uint32_t traits)
{
    return traits & TESTS && !(traits & HAS_NOTHING_TO_TEST) && !early_tests_would_show(traits);
}

bool gains_by_probe(uint32_t traits)
{
    return traits & TESTS_DEPTH &&
           !(traits & (SHOWS_EARLY_TESTS | HAS_NOTHING_TO_TEST | IS_QUERIED | DEFEATS_PROBE));
}
