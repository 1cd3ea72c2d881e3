#include "variant_states.h"

#include "client/layer/vk/chain.h"
#include "early_tests.h"

typedef VkPipelineDepthStencilStateCreateInfo depth_stencil_state;

static const VkDynamicState dynamic_states[TEST_STATE_COUNT] = {
    [DEPTH_TEST_ENABLE] = VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE,
    [DEPTH_WRITE_ENABLE] = VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE,
    [DEPTH_COMPARE_OP] = VK_DYNAMIC_STATE_DEPTH_COMPARE_OP,
    [STENCIL_TEST_ENABLE] = VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE,
};

/* A copy, or NULL. The pointer may be wild in a subpass without depth. */
static depth_stencil_state *read_tests(struct spvd_arena *arena,
                                       const VkGraphicsPipelineCreateInfo *info)
{
    static const depth_stencil_state all_dynamic = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
    };
    const VkPipelineRenderingCreateInfo *rendering =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    if (!info->renderPass &&
        !(rendering && (rendering->depthAttachmentFormat || rendering->stencilAttachmentFormat)))
        return NULL;
    depth_stencil_state *tests = copy_unknown_struct(
        arena, info->pDepthStencilState ? info->pDepthStencilState : &all_dynamic);
    return tests && tests->sType == all_dynamic.sType ? tests : NULL;
}

static bool may_write_face(const VkGraphicsPipelineCreateInfo *info, const VkStencilOpState *face)
{
    bool has_op = is_dynamic(info, VK_DYNAMIC_STATE_STENCIL_OP) ||
                  face->failOp != VK_STENCIL_OP_KEEP || face->passOp != VK_STENCIL_OP_KEEP ||
                  face->depthFailOp != VK_STENCIL_OP_KEEP;
    return has_op && (is_dynamic(info, VK_DYNAMIC_STATE_STENCIL_WRITE_MASK) || face->writeMask);
}

/* Takes out what belongs to the program's own call: its feedback, and its base pipeline. */
static bool detach(struct spvd_arena *arena, VkGraphicsPipelineCreateInfo *info)
{
    const VkStructureType feedback_type = VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO;
    const VkStructureType flags_type = VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO;
    info->flags &= ~(VkPipelineCreateFlags)VK_PIPELINE_CREATE_DERIVATIVE_BIT;
    info->basePipelineHandle = VK_NULL_HANDLE;
    info->basePipelineIndex = -1;
    if (chain_find(info->pNext, flags_type)) {
        VkPipelineCreateFlags2CreateInfo *wide =
            chain_edit(arena, &info->pNext, flags_type, sizeof(*wide));
        if (!wide)
            return false;
        wide->flags &= ~(uint64_t)VK_PIPELINE_CREATE_DERIVATIVE_BIT;
    }
    return chain_remove(arena, &info->pNext, feedback_type);
}

/* Either pointer may be wild in a subpass without colour. */
static bool mask_colours(const struct gpu *gpu, struct spvd_arena *arena,
                         VkGraphicsPipelineCreateInfo *probe)
{
    if (is_dynamic(probe, VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT))
        return false;
    if (!probe->pColorBlendState)
        return true;
    VkPipelineColorBlendStateCreateInfo *blend =
        copy_unknown_struct(arena, probe->pColorBlendState);
    if (!blend || blend->attachmentCount > gpu->limits.maxColorAttachments)
        return false;
    probe->pColorBlendState = blend;
    blend->pAttachments =
        spvd_arena_zalloc(arena, blend->attachmentCount + 1, sizeof(*blend->pAttachments));
    return blend->pAttachments;
}

static bool make_static(struct spvd_arena *arena, VkGraphicsPipelineCreateInfo *probe,
                        enum test_state state)
{
    if (!is_dynamic(probe, dynamic_states[state]))
        return true;
    const VkPipelineDynamicStateCreateInfo *given = probe->pDynamicState;
    VkPipelineDynamicStateCreateInfo *fewer = copy_array(arena, given, 1, 0, sizeof(*given));
    VkDynamicState *kept = spvd_arena_alloc(arena, given->dynamicStateCount, sizeof(*kept));
    if (!fewer || !kept)
        return false;
    fewer->pDynamicStates = kept;
    fewer->dynamicStateCount = 0;
    for (uint32_t i = 0; i < given->dynamicStateCount; i++)
        if (given->pDynamicStates[i] != dynamic_states[state])
            kept[fewer->dynamicStateCount++] = given->pDynamicStates[i];
    probe->pDynamicState = fewer;
    return true;
}

/* The probe must let in every fragment that the draw will. A stencil test that writes may let in
 * more as the draw goes on, so the probe does without it. */
static bool describe_probe(const struct gpu *gpu, struct spvd_arena *arena,
                           VkGraphicsPipelineCreateInfo *probe, depth_stencil_state *tests,
                           bool writes_stencil)
{
    if (!is_dynamic(probe, VK_DYNAMIC_STATE_DEPTH_COMPARE_OP) &&
        defeats_probe(tests->depthCompareOp))
        return false;
    probe->pDepthStencilState = tests;
    tests->depthWriteEnable = VK_FALSE;
    tests->stencilTestEnable &= !writes_stencil;
    return make_static(arena, probe, DEPTH_WRITE_ENABLE) &&
           (!writes_stencil || make_static(arena, probe, STENCIL_TEST_ENABLE)) &&
           mask_colours(gpu, arena, probe);
}

void variant_states_describe(const struct gpu *gpu, struct spvd_arena *arena,
                             const VkGraphicsPipelineCreateInfo *own,
                             VkGraphicsPipelineCreateInfo infos[VARIANT_COUNT],
                             bool dynamic[TEST_STATE_COUNT])
{
    VkGraphicsPipelineCreateInfo info = *own;
    depth_stencil_state *tests = read_tests(arena, own);
    if (!tests || !detach(arena, &info))
        return;
    for (size_t i = 0; i < TEST_STATE_COUNT; i++)
        dynamic[i] = is_dynamic(own, dynamic_states[i]);
    bool tests_depth = dynamic[DEPTH_TEST_ENABLE] || tests->depthTestEnable;
    bool tests_stencil = dynamic[STENCIL_TEST_ENABLE] || tests->stencilTestEnable;
    bool writes_depth = tests_depth && (dynamic[DEPTH_WRITE_ENABLE] || tests->depthWriteEnable);
    bool writes_stencil =
        tests_stencil && (may_write_face(own, &tests->front) || may_write_face(own, &tests->back));

    VkGraphicsPipelineCreateInfo probe = info;
    if (!writes_depth && !writes_stencil) {
        if (tests_depth || tests_stencil)
            infos[VARIANT_EARLY] = info;
    } else if (tests_depth && describe_probe(gpu, arena, &probe, tests, writes_stencil)) {
        infos[VARIANT_PROBE] = probe;
        infos[VARIANT_QUIET] = info;
    }
}
