#include "info_copies.h"

#include "client/layer/vk/chain.h"
#include "common/macros.h"
#include "draw_traits.h"

#include <string.h>

#define VERTEX_INPUT_PART VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT
#define PRE_RASTERIZATION_PART VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT
#define FLAGS_OF_THE_CALL                                                                          \
    (VK_PIPELINE_CREATE_DERIVATIVE_BIT | VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT |          \
     VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT)

struct copier {
    struct spvd_arena *arena;
    const VkGraphicsPipelineCreateInfo *graphics; /* or NULL */
    VkGraphicsPipelineLibraryFlagsEXT own_parts;
    bool has_failed;
};

/* NULL for an empty array. */
static void *copy_items(struct copier *c, const void *items, size_t count, size_t size)
{
    void *copy = items && count ? copy_array(c->arena, items, count, 0, size) : NULL;
    c->has_failed |= items && count && !copy;
    return copy;
}

#define COPY_ITEMS(c, pointer, count)                                                              \
    ((pointer) = copy_items(c, pointer, count, sizeof(*(pointer))))

static const char *copy_text(struct copier *c, const char *text)
{
    return text ? copy_items(c, text, strlen(text) + 1, 1) : NULL;
}

static size_t size_of_link(VkStructureType type)
{
#define ROW(type, name)                                                                            \
    {                                                                                              \
        VK_STRUCTURE_TYPE_##type, sizeof(Vk##name)                                                 \
    }
    static const struct {
        VkStructureType type;
        size_t size;
    } rows[] = {
        ROW(PIPELINE_CREATE_FLAGS_2_CREATE_INFO, PipelineCreateFlags2CreateInfo),
        ROW(PIPELINE_ROBUSTNESS_CREATE_INFO_EXT, PipelineRobustnessCreateInfoEXT),
        ROW(PIPELINE_RENDERING_CREATE_INFO, PipelineRenderingCreateInfo),
        ROW(PIPELINE_LIBRARY_CREATE_INFO_KHR, PipelineLibraryCreateInfoKHR),
        ROW(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, GraphicsPipelineLibraryCreateInfoEXT),
        ROW(PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR,
            PipelineFragmentShadingRateStateCreateInfoKHR),
        ROW(SHADER_MODULE_CREATE_INFO, ShaderModuleCreateInfo),
        ROW(DEBUG_UTILS_OBJECT_NAME_INFO_EXT, DebugUtilsObjectNameInfoEXT),
        ROW(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
            PipelineShaderStageRequiredSubgroupSizeCreateInfo),
        ROW(PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT,
            PipelineVertexInputDivisorStateCreateInfoEXT),
        ROW(PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO,
            PipelineTessellationDomainOriginStateCreateInfo),
        ROW(PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT,
            PipelineViewportDepthClipControlCreateInfoEXT),
        ROW(PIPELINE_RASTERIZATION_CONSERVATIVE_STATE_CREATE_INFO_EXT,
            PipelineRasterizationConservativeStateCreateInfoEXT),
        ROW(PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT,
            PipelineRasterizationDepthClipStateCreateInfoEXT),
        ROW(PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT,
            PipelineRasterizationLineStateCreateInfoEXT),
        ROW(PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT,
            PipelineRasterizationProvokingVertexStateCreateInfoEXT),
        ROW(PIPELINE_RASTERIZATION_STATE_STREAM_CREATE_INFO_EXT,
            PipelineRasterizationStateStreamCreateInfoEXT),
        ROW(PIPELINE_COLOR_BLEND_ADVANCED_STATE_CREATE_INFO_EXT,
            PipelineColorBlendAdvancedStateCreateInfoEXT),
        ROW(PIPELINE_COLOR_WRITE_CREATE_INFO_EXT, PipelineColorWriteCreateInfoEXT),
        { TYPE_MAPPINGS, sizeof(VkShaderDescriptorSetAndBindingMappingInfoEXT) },
    };
#undef ROW
    for (size_t i = 0; i < ARRAY_LEN(rows); i++)
        if (rows[i].type == type)
            return rows[i].size;
    return 0;
}

/* An embedded sampler is ignored for most kinds of resource, so that its pointer may be wild. */
static void copy_mappings(struct copier *c, VkShaderDescriptorSetAndBindingMappingInfoEXT *info)
{
    COPY_ITEMS(c, info->pMappings, info->mappingCount);
    for (uint32_t i = 0; info->pMappings && i < info->mappingCount; i++) {
        const VkDescriptorSetAndBindingMappingEXT *mapping = &info->pMappings[i];
        const VkDescriptorMappingSourceDataEXT *data = &mapping->sourceData;
        const uint32_t source = mapping->source;
        c->has_failed |=
            mapping->pNext || source > SPVD_FROM_RECORD_ADDRESS ||
            source == SPVD_FROM_RECORD_INDEX ||
            (source == SPVD_FROM_HEAP && data->constantOffset.pEmbeddedSampler) ||
            (source == SPVD_FROM_PUSH_INDEX && data->pushIndex.pEmbeddedSampler) ||
            (source == SPVD_FROM_INDIRECT_INDEX && data->indirectIndex.pEmbeddedSampler) ||
            (source == SPVD_FROM_INDIRECT_INDEX_ARRAY && data->indirectIndexArray.pEmbeddedSampler);
    }
}

static void copy_inside_link(struct copier *c, void *link)
{
    const VkStructureType type = ((VkBaseInStructure *)link)->sType;
    if (type == VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO) {
        ((VkPipelineCreateFlags2CreateInfo *)link)->flags &= ~(uint64_t)FLAGS_OF_THE_CALL;
    } else if (type == VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO) {
        VkPipelineRenderingCreateInfo *info = link;
        if (!(c->own_parts & FRAGMENT_OUTPUT_PART))
            info->colorAttachmentCount = 0;
        COPY_ITEMS(c, info->pColorAttachmentFormats, info->colorAttachmentCount);
    } else if (type == VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR) {
        VkPipelineLibraryCreateInfoKHR *info = link;
        info->pLibraries = copy_items(c, info->pLibraries, info->libraryCount, sizeof(VkPipeline));
    } else if (type == VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO) {
        VkShaderModuleCreateInfo *info = link;
        COPY_ITEMS(c, info->pCode, info->codeSize / sizeof(*info->pCode));
    } else if (type == VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT) {
        VkDebugUtilsObjectNameInfoEXT *info = link;
        info->pObjectName = copy_text(c, info->pObjectName);
    } else if (type == VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT) {
        VkPipelineVertexInputDivisorStateCreateInfoEXT *info = link;
        COPY_ITEMS(c, info->pVertexBindingDivisors, info->vertexBindingDivisorCount);
    } else if (type == VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT) {
        VkPipelineColorWriteCreateInfoEXT *info = link;
        COPY_ITEMS(c, info->pColorWriteEnables, info->attachmentCount);
    } else if (type == TYPE_MAPPINGS) {
        copy_mappings(c, link);
    }
}

static bool is_left_out(const struct copier *c, VkStructureType type)
{
    if (type == VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO)
        return !c->graphics || c->graphics->renderPass;
    if (type == VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT)
        return !c->graphics || is_dynamic(c->graphics, VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT);
    return type == VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO;
}

static const void *copy_chain(struct copier *c, const void *chain)
{
    VkBaseOutStructure head = { 0 }, *last = &head;
    for (const VkBaseInStructure *link = chain; link && !c->has_failed; link = link->pNext) {
        if (is_left_out(c, link->sType))
            continue;
        const size_t size = size_of_link(link->sType);
        c->has_failed |= size == 0;
        if (size == 0 || !(last->pNext = copy_items(c, link, 1, size)))
            break;
        last = last->pNext;
        copy_inside_link(c, last);
    }
    last->pNext = NULL;
    return head.pNext;
}

/* With its chain. NULL if it is not in use. */
static void *copy_state(struct copier *c, bool is_used, const void *given, size_t size)
{
    VkBaseInStructure *copy = copy_items(c, given, is_used, size);
    if (copy)
        copy->pNext = copy_chain(c, copy->pNext);
    return copy;
}

#define COPY_STATE(c, is_used, pointer)                                                            \
    ((void *)((pointer) = copy_state(c, is_used, pointer, sizeof(*(pointer)))))

static void copy_inside_stage(struct copier *c, VkPipelineShaderStageCreateInfo *stage)
{
    /* Beside a module, the code in a chain is ignored. */
    c->has_failed |=
        stage->module && chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    stage->pNext = copy_chain(c, stage->pNext);
    stage->pName = copy_text(c, stage->pName);
    VkSpecializationInfo *constants =
        copy_items(c, stage->pSpecializationInfo, 1, sizeof(*constants));
    stage->pSpecializationInfo = constants;
    if (constants) {
        COPY_ITEMS(c, constants->pMapEntries, constants->mapEntryCount);
        constants->pData = copy_items(c, constants->pData, constants->dataSize, 1);
    }
}

VkComputePipelineCreateInfo *copy_compute_info(struct spvd_arena *arena,
                                               const VkComputePipelineCreateInfo *given)
{
    struct copier c = { .arena = arena };
    VkComputePipelineCreateInfo *info = copy_state(&c, true, given, sizeof(*info));
    if (!info)
        return NULL;
    info->flags &= ~(VkPipelineCreateFlags)FLAGS_OF_THE_CALL;
    copy_inside_stage(&c, &info->stage);
    return c.has_failed ? NULL : info;
}

/* Returns them as a mask. */
static VkShaderStageFlags copy_stages(struct copier *c, VkGraphicsPipelineCreateInfo *info)
{
    VkShaderStageFlags all = 0;
    if (!(c->own_parts & (PRE_RASTERIZATION_PART | FRAGMENT_SHADER_PART)))
        info->stageCount = 0;
    VkPipelineShaderStageCreateInfo *stages =
        copy_items(c, info->pStages, info->stageCount, sizeof(*stages));
    info->pStages = stages;
    for (uint32_t i = 0; stages && i < info->stageCount; i++) {
        copy_inside_stage(c, &stages[i]);
        all |= stages[i].stage;
    }
    return all;
}

static void copy_vertex_input(struct copier *c, VkGraphicsPipelineCreateInfo *info, bool is_used)
{
    COPY_STATE(c, is_used, info->pInputAssemblyState);
    VkPipelineVertexInputStateCreateInfo *input =
        COPY_STATE(c, is_used && !is_dynamic(info, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT),
                   info->pVertexInputState);
    if (input) {
        COPY_ITEMS(c, input->pVertexBindingDescriptions, input->vertexBindingDescriptionCount);
        COPY_ITEMS(c, input->pVertexAttributeDescriptions, input->vertexAttributeDescriptionCount);
    }
}

static void copy_viewports(struct copier *c, VkGraphicsPipelineCreateInfo *info, bool is_used)
{
    VkPipelineViewportStateCreateInfo *state = COPY_STATE(c, is_used, info->pViewportState);
    if (!state)
        return;
    const bool sets_viewports = is_dynamic(info, VK_DYNAMIC_STATE_VIEWPORT) ||
                                is_dynamic(info, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT);
    const bool sets_scissors = is_dynamic(info, VK_DYNAMIC_STATE_SCISSOR) ||
                               is_dynamic(info, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT);
    COPY_ITEMS(c, state->pViewports, sets_viewports ? 0 : state->viewportCount);
    COPY_ITEMS(c, state->pScissors, sets_scissors ? 0 : state->scissorCount);
}

static void copy_samples(struct copier *c, VkGraphicsPipelineCreateInfo *info, bool is_used)
{
    VkPipelineMultisampleStateCreateInfo *state = COPY_STATE(c, is_used, info->pMultisampleState);
    if (!state)
        return;
    const bool has_mask = state->pSampleMask && !is_dynamic(info, VK_DYNAMIC_STATE_SAMPLE_MASK_EXT);
    c->has_failed |= has_mask && is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT);
    COPY_ITEMS(c, state->pSampleMask,
               has_mask && !c->has_failed ? (state->rasterizationSamples + 31U) / 32 : 0);
}

/* With these three dynamic, it depends on a feature whether the attachments are read. */
static void copy_blending(struct copier *c, VkGraphicsPipelineCreateInfo *info, bool is_used)
{
    VkPipelineColorBlendStateCreateInfo *state = COPY_STATE(c, is_used, info->pColorBlendState);
    if (!state)
        return;
    if (!is_dynamic(info, VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT) ||
        !is_dynamic(info, VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT) ||
        !is_dynamic(info, VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT))
        COPY_ITEMS(c, state->pAttachments, state->attachmentCount);
    else if (state->pAttachments)
        state->pAttachments = copy_unknown_struct(c->arena, state->pAttachments);
}

static struct attachments attachments_of_rendering(const struct copier *c, const void *chain)
{
    const VkPipelineRenderingCreateInfo *formats =
        chain_find(chain, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    struct attachments all = {
        .has_depth_stencil =
            !(c->own_parts & FRAGMENT_OUTPUT_PART) ||
            (formats && (formats->depthAttachmentFormat || formats->stencilAttachmentFormat)),
    };
    for (uint32_t i = 0;
         formats && formats->pColorAttachmentFormats && i < formats->colorAttachmentCount; i++)
        attachments_add_colour(&all, i, formats->pColorAttachmentFormats[i]);
    return all;
}

VkGraphicsPipelineCreateInfo *copy_graphics_info(struct spvd_arena *arena,
                                                 const VkGraphicsPipelineCreateInfo *given,
                                                 VkGraphicsPipelineLibraryFlagsEXT own_parts,
                                                 const struct attachments *subpass)
{
    const bool has_geometry = own_parts & PRE_RASTERIZATION_PART;
    const bool rasterizes = !has_geometry || !never_rasterizes(given);
    /* Of a whole pipeline, that is certain to end the fragment parts. */
    if (!rasterizes && own_parts != ~0U &&
        own_parts & (FRAGMENT_SHADER_PART | FRAGMENT_OUTPUT_PART))
        return NULL;
    if (!rasterizes)
        own_parts &= VERTEX_INPUT_PART | PRE_RASTERIZATION_PART;
    struct copier c = { .arena = arena, .graphics = given, .own_parts = own_parts };
    VkGraphicsPipelineCreateInfo *info = copy_state(&c, true, given, sizeof(*info));
    if (!info)
        return NULL;
    info->flags &= ~(VkPipelineCreateFlags)FLAGS_OF_THE_CALL;
    VkPipelineDynamicStateCreateInfo *dynamic = COPY_STATE(&c, true, info->pDynamicState);
    if (dynamic)
        COPY_ITEMS(&c, dynamic->pDynamicStates, dynamic->dynamicStateCount);
    if (c.has_failed)
        return NULL;

    const VkShaderStageFlags stages = copy_stages(&c, info);
    const struct attachments all = subpass ? *subpass : attachments_of_rendering(&c, info->pNext);
    copy_vertex_input(&c, info,
                      own_parts & VERTEX_INPUT_PART &&
                          (!has_geometry || stages & VK_SHADER_STAGE_VERTEX_BIT));
    COPY_STATE(&c, stages & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, info->pTessellationState);
    COPY_STATE(&c, has_geometry, info->pRasterizationState);
    copy_viewports(&c, info, has_geometry && rasterizes);
    copy_samples(&c, info, own_parts & (FRAGMENT_SHADER_PART | FRAGMENT_OUTPUT_PART));
    COPY_STATE(&c, own_parts & FRAGMENT_SHADER_PART && all.has_depth_stencil,
               info->pDepthStencilState);
    copy_blending(&c, info, own_parts & FRAGMENT_OUTPUT_PART && all.is_coloured);
    return c.has_failed ? NULL : info;
}
