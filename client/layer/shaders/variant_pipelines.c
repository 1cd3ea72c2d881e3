#include "variant_pipelines.h"

#include "client/layer/vk/chain.h"
#include "replacements.h"

/* Takes out what belongs to the program's own call: its feedback, and its base pipeline. */
static bool detach(struct spvd_arena *arena, VkGraphicsPipelineCreateInfo *info)
{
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
    return chain_remove(arena, &info->pNext,
                        VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
}

/* A probe must let in every fragment that its draw will. A stencil test that writes may let in more
 * as the draw goes on, so the probe does without it. */
static bool stop_depth_stencil_writes(struct spvd_arena *arena, VkGraphicsPipelineCreateInfo *probe,
                                      struct draw_traits traits)
{
    if (!probe->pDepthStencilState)
        return true;
    VkPipelineDepthStencilStateCreateInfo *tests =
        copy_unknown_struct(arena, probe->pDepthStencilState);
    if (!tests)
        return false;
    probe->pDepthStencilState = tests;
    tests->depthWriteEnable = VK_FALSE;
    if (writes_stencil(traits.fixed | traits.dynamic))
        tests->stencilTestEnable = VK_FALSE;
    return true;
}

/* Either pointer may be wild in a subpass without colour. */
static bool stop_colour_writes(struct spvd_arena *arena, VkGraphicsPipelineCreateInfo *probe)
{
    if (!probe->pColorBlendState)
        return true;
    VkPipelineColorBlendStateCreateInfo *blend =
        copy_unknown_struct(arena, probe->pColorBlendState);
    if (!blend || blend->attachmentCount > MOST_COLOUR_MASKS)
        return false;
    static const VkPipelineColorBlendAttachmentState masked[MOST_COLOUR_MASKS];
    probe->pColorBlendState = blend;
    blend->pAttachments = masked;
    return true;
}

static bool replace_fragment_shader(struct replacements *replacements,
                                    VkGraphicsPipelineCreateInfo *info, struct spvd_result *result)
{
    VkPipelineShaderStageCreateInfo *stages =
        copy_array(replacements->arena, info->pStages, info->stageCount, 0, sizeof(*stages));
    info->pStages = stages;
    for (uint32_t i = 0; result && stages && i < info->stageCount; i++)
        if (stages[i].stage == VK_SHADER_STAGE_FRAGMENT_BIT &&
            replacements_add(replacements, &stages[i], result))
            return true;
    spvd_result_free(result);
    return false;
}

/* One a call: Khronos' layer 1.4.341 mixes up the inline modules of such a batch, and crashes. */
static VkPipeline create(struct variant_shaders *shaders, struct replacements *replacements,
                         VkGraphicsPipelineCreateInfo info, VkPipelineCache cache,
                         enum variant variant)
{
    const struct gpu *gpu = replacements->gpu;
    if (variant == VARIANT_PROBE &&
        !(stop_depth_stencil_writes(replacements->arena, &info, shaders->traits) &&
          stop_colour_writes(replacements->arena, &info)))
        return VK_NULL_HANDLE;
    VkPipeline pipeline = VK_NULL_HANDLE;
    if (replace_fragment_shader(replacements, &info, variant_shader_take(shaders, variant)))
        gpu->next.CreateGraphicsPipelines(gpu->handle, cache, 1, &info, NULL, &pipeline);
    return pipeline;
}

struct variants variant_pipelines_create(struct variant_shaders *shaders, struct spvd_arena *arena,
                                         VkGraphicsPipelineCreateInfo info, VkPipelineCache cache)
{
    struct replacements replacements = { .gpu = shaders->instrumenter->state->gpu, .arena = arena };
    struct variants made = { .traits = shaders->traits };
    bool has_all = detach(arena, &info);
    for (enum variant variant = shaders->first; has_all && variant < shaders->end; variant++) {
        made.handles[variant] = KEY(create(shaders, &replacements, info, cache, variant));
        has_all = made.handles[variant];
    }
    if (!has_all)
        variants_destroy(&made, replacements.gpu, OBJECT_PIPELINE);
    replacements_release(&replacements);
    return made;
}
