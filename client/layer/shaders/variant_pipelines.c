#include "variant_pipelines.h"

#include "client/layer/vk/chain.h"
#include "executables.h"
#include "pipeline_call.h"
#include "replacements.h"

/* Takes out what belongs to the program's own call: its feedback, and its base pipeline. */
static bool detach(struct spvd_arena *arena, const void **chain, VkPipelineCreateFlags *flags)
{
    const VkStructureType flags_type = VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO;
    *flags &= ~(VkPipelineCreateFlags)VK_PIPELINE_CREATE_DERIVATIVE_BIT;
    if (chain_find(*chain, flags_type)) {
        VkPipelineCreateFlags2CreateInfo *wide =
            chain_edit(arena, chain, flags_type, sizeof(*wide));
        if (!wide)
            return false;
        wide->flags &= ~(uint64_t)VK_PIPELINE_CREATE_DERIVATIVE_BIT;
    }
    return chain_remove(arena, chain, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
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

static bool differs(enum variant variant, VkGraphicsPipelineLibraryFlagsEXT parts)
{
    return parts & FRAGMENT_SHADER_PART ||
           (variant == VARIANT_PROBE && parts & FRAGMENT_OUTPUT_PART);
}

/* False if one lacks that variant. */
static bool replace_libraries(struct state *state, struct spvd_arena *arena, const void **chain,
                              enum variant variant)
{
    VkPipeline *handles;
    uint32_t count;
    if (!chain_edit_libraries(arena, chain, &handles, &count))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const struct executable *library = FIND(state, OBJECT_PIPELINE, handles[i]);
        if (variant == VARIANT_PLAIN)
            handles[i] = (VkPipeline)plain_handle(state, OBJECT_PIPELINE, KEY(handles[i]));
        else if (differs(variant, library->variants.traits.parts))
            handles[i] = (VkPipeline)library->variants.handles[variant];
        if (!handles[i])
            return false;
    }
    return true;
}

void *variant_describe_plain(struct state *state, struct spvd_arena *arena, const void *given,
                             size_t size)
{
    struct any_info *info = copy_array(arena, given, 1, 0, size);
    return info && detach(arena, &info->pNext, &info->flags) &&
                   replace_libraries(state, arena, &info->pNext, VARIANT_PLAIN)
               ? info
               : NULL;
}

static bool describe(const struct variant_call *call, struct draw_traits traits,
                     enum variant variant, struct replacements *replacements,
                     VkGraphicsPipelineCreateInfo *info)
{
    struct variant_shaders *shaders = call->shaders;
    bool has_shader = call->own_parts & FRAGMENT_SHADER_PART;
    if (has_shader && !(shaders && variant >= shaders->first && variant < shaders->end))
        return false;
    if (!replace_libraries(call->state, call->arena, &info->pNext, variant) ||
        !detach(call->arena, &info->pNext, &info->flags))
        return false;
    if (variant == VARIANT_PROBE &&
        ((has_shader && !stop_depth_stencil_writes(call->arena, info, traits)) ||
         (call->own_parts & FRAGMENT_OUTPUT_PART && !stop_colour_writes(call->arena, info))))
        return false;
    return !has_shader ||
           replace_fragment_shader(replacements, info, variant_shader_take(shaders, variant));
}

/* One a call: Khronos' layer 1.4.341 mixes up the inline modules of such a batch, and crashes. */
static bool create(const struct variant_call *call, struct variants *variants, enum variant variant)
{
    const struct gpu *gpu = call->state->gpu;
    struct replacements replacements = { .gpu = gpu, .arena = call->arena };
    VkGraphicsPipelineCreateInfo info = *call->info;
    VkPipeline pipeline = VK_NULL_HANDLE;
    if (describe(call, variants->traits, variant, &replacements, &info))
        gpu->next.CreateGraphicsPipelines(gpu->handle, call->cache, 1, &info, NULL, &pipeline);
    replacements_release(&replacements);
    variants->handles[variant] = KEY(pipeline);
    return pipeline;
}

void variant_pipelines_create(const struct variant_call *call, struct variants *variants)
{
    struct draw_traits traits = variants->traits;
    variants->gpu = call->state->gpu;
    if (!(traits.parts & FRAGMENT_SHADER_PART)) {
        if (traits.parts & FRAGMENT_OUTPUT_PART &&
            !(traits.fixed & (IS_OPAQUE | HAS_NOTHING_TO_TEST)))
            create(call, variants, VARIANT_PROBE);
        return;
    }
    if (variant_is_worth_having(VARIANT_EARLY, traits) && create(call, variants, VARIANT_EARLY))
        return;
    if (variant_is_worth_having(VARIANT_PROBE, traits) && create(call, variants, VARIANT_PROBE) &&
        !create(call, variants, VARIANT_QUIET))
        variants_destroy(variants, OBJECT_PIPELINE);
}
