#include "early_tests.h"

#include "client/layer/vk/chain.h"

bool is_dynamic(const VkGraphicsPipelineCreateInfo *info, VkDynamicState state)
{
    for (uint32_t i = 0; info->pDynamicState && i < info->pDynamicState->dynamicStateCount; i++)
        if (info->pDynamicState->pDynamicStates[i] == state)
            return true;
    return false;
}

/* Pointers to state that a pipeline does not use may be wild. */
static const VkPipelineMultisampleStateCreateInfo *
multisample_state(const VkGraphicsPipelineCreateInfo *info,
                  VkGraphicsPipelineLibraryFlagsEXT own_parts)
{
    /* The library with the earlier stages may discard every primitive. */
    const VkGraphicsPipelineLibraryFlagsEXT needed =
        VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;
    if ((own_parts & needed) != needed || is_dynamic(info, VK_DYNAMIC_STATE_SAMPLE_MASK_EXT))
        return NULL;
    bool rasterizes =
        is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE) ||
        (info->pRasterizationState && !info->pRasterizationState->rasterizerDiscardEnable);
    return rasterizes ? info->pMultisampleState : NULL;
}

/* An early test may come before the mask has taken samples away. */
static bool keeps_every_sample(const VkGraphicsPipelineCreateInfo *info,
                               const VkPipelineMultisampleStateCreateInfo *state)
{
    uint32_t samples = is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT)
                           ? 32
                           : state->rasterizationSamples;
    for (uint32_t i = 0; state->pSampleMask && i < samples; i++)
        if (!(state->pSampleMask[i / 32] >> i % 32 & 1))
            return false;
    return true;
}

/* An early test would have written the depth before the shader reads it. */
static bool may_read_own_depth(struct spvd_arena *arena, const VkGraphicsPipelineCreateInfo *info,
                               uint64_t flags)
{
    if (flags & VK_PIPELINE_CREATE_DEPTH_STENCIL_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT ||
        is_dynamic(info, DYNAMIC_STATE_ATTACHMENT_FEEDBACK_LOOP_ENABLE))
        return true;
    if (!info->pDepthStencilState)
        return false;
    /* The pointer may be wild in a subpass without depth. All its flags are for ordered access. */
    const VkPipelineDepthStencilStateCreateInfo *state =
        copy_unknown_struct(arena, info->pDepthStencilState);
    return !state || state->flags;
}

/* That test leaves out fragments, but only of shaders with early tests. */
static bool may_test_representatives(const VkGraphicsPipelineCreateInfo *info)
{
    const VkPipelineRepresentativeFragmentTestStateCreateInfoNV *state = chain_find(
        info->pNext, VK_STRUCTURE_TYPE_PIPELINE_REPRESENTATIVE_FRAGMENT_TEST_STATE_CREATE_INFO_NV);
    return is_dynamic(info, VK_DYNAMIC_STATE_REPRESENTATIVE_FRAGMENT_TEST_ENABLE_NV) ||
           (state && state->representativeFragmentTestEnable);
}

enum early_tests early_tests_of(struct spvd_arena *arena, const VkGraphicsPipelineCreateInfo *info,
                                uint64_t flags, VkGraphicsPipelineLibraryFlagsEXT own_parts)
{
    const VkPipelineMultisampleStateCreateInfo *multisample = multisample_state(info, own_parts);
    if (!multisample || !keeps_every_sample(info, multisample) || may_test_representatives(info) ||
        may_read_own_depth(arena, info, flags))
        return EARLY_TESTS_MAY_SHOW;
    return is_dynamic(info, VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT) ||
                   multisample->alphaToCoverageEnable
               ? EARLY_TESTS_SHOW_AS_WITH_DISCARD
               : EARLY_TESTS_DO_NOT_SHOW;
}
