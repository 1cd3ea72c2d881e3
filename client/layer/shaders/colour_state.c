#include "colour_state.h"

#include "client/layer/vk/chain.h"
#include "common/macros.h"
#include "draw_traits.h"

/* Only the plain sums and differences have factors. */
static bool ignores_source(VkBlendOp op, VkBlendFactor source, VkBlendFactor destination)
{
    return op <= VK_BLEND_OP_REVERSE_SUBTRACT && source == VK_BLEND_FACTOR_ZERO &&
           destination != VK_BLEND_FACTOR_SRC_COLOR &&
           destination != VK_BLEND_FACTOR_ONE_MINUS_SRC_COLOR;
}

static bool is_source_alpha(VkBlendFactor factor)
{
    return factor == VK_BLEND_FACTOR_SRC_ALPHA || factor == VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA;
}

VkColorComponentFlags ignored_by_blend(const VkColorBlendEquationEXT *equation)
{
    const VkColorComponentFlags alpha = VK_COLOR_COMPONENT_A_BIT;
    bool ignores_colour = ignores_source(equation->colorBlendOp, equation->srcColorBlendFactor,
                                         equation->dstColorBlendFactor);
    bool ignores_alpha = ignores_source(equation->alphaBlendOp, equation->srcAlphaBlendFactor,
                                        equation->dstAlphaBlendFactor) &&
                         !is_source_alpha(equation->dstAlphaBlendFactor) &&
                         !is_source_alpha(equation->srcColorBlendFactor) &&
                         !is_source_alpha(equation->dstColorBlendFactor);
    return (ignores_colour ? alpha - 1 : 0) | (ignores_alpha ? alpha : 0);
}

void colour_state_inherit(struct colour_state *colours, const struct colour_state *library,
                          VkGraphicsPipelineLibraryFlagsEXT library_parts)
{
    bool is_discarded = colours->is_discarded || library->is_discarded;
    if (library_parts & FRAGMENT_OUTPUT_PART)
        *colours = *library;
    colours->is_discarded = is_discarded;
}

static uint32_t dynamic_pieces(const VkGraphicsPipelineCreateInfo *info)
{
    static const VkDynamicState states[COLOUR_PIECES] = {
        [COLOURS_IN_WRITE_MASK] = VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT,
        [COLOURS_DISABLED] = VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT,
        [COLOURS_BLENDED] = VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT,
        [COLOURS_IGNORED_IF_BLENDED] = VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT,
        [COLOURS_UNDER_LOGIC_OP] = VK_DYNAMIC_STATE_LOGIC_OP_ENABLE_EXT,
        [COLOURS_SET_TO_ONE] = VK_DYNAMIC_STATE_ALPHA_TO_ONE_ENABLE_EXT,
    };
    uint32_t pieces = 0;
    for (uint32_t i = 0; i < COLOUR_PIECES; i++)
        pieces |= is_dynamic(info, states[i]) ? 1U << i : 0;
    return pieces;
}

static void read_blend(struct colour_state *colours,
                       const VkPipelineColorBlendStateCreateInfo *blend)
{
    const uint32_t of_each =
        1U << COLOURS_IN_WRITE_MASK | 1U << COLOURS_BLENDED | 1U << COLOURS_IGNORED_IF_BLENDED;
    const VkPipelineColorWriteCreateInfoEXT *writes =
        chain_find(blend->pNext, VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT);
    uint32_t *fixed = colours->fixed;
    fixed[COLOURS_UNDER_LOGIC_OP] = blend->logicOpEnable ? UINT32_MAX : 0;
    if (writes && !(colours->dynamic & 1U << COLOURS_DISABLED))
        for (uint32_t i = 0; i < writes->attachmentCount; i++)
            fixed[COLOURS_DISABLED] |= colours_at(i, writes->pColorWriteEnables[i] ? 0 : 0xf);
    if ((colours->dynamic & of_each) == of_each || !blend->pAttachments)
        return;
    for (uint32_t i = 0; i < MIN(blend->attachmentCount, SPVD_COLOUR_LOCATIONS); i++) {
        const VkPipelineColorBlendAttachmentState *each = &blend->pAttachments[i];
        const VkColorBlendEquationEXT equation = {
            each->srcColorBlendFactor, each->dstColorBlendFactor, each->colorBlendOp,
            each->srcAlphaBlendFactor, each->dstAlphaBlendFactor, each->alphaBlendOp,
        };
        fixed[COLOURS_IN_WRITE_MASK] |= colours_at(i, each->colorWriteMask);
        fixed[COLOURS_BLENDED] |= colours_at(i, each->blendEnable ? 0xf : 0);
        fixed[COLOURS_IGNORED_IF_BLENDED] |= colours_at(i, ignored_by_blend(&equation));
    }
}

/* Those that the pipeline was made for. Under dynamic rendering, a draw may lack some of them. */
static struct attachments attachments_of(struct state *state,
                                         const VkGraphicsPipelineCreateInfo *info)
{
    struct attachments all = { 0 };
    if (info->renderPass) {
        const struct render_pass *pass = FIND(state, OBJECT_RENDER_PASS, info->renderPass);
        return pass && info->subpass < pass->subpass_count ? pass->subpasses[info->subpass] : all;
    }
    const VkPipelineRenderingCreateInfo *formats =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    if (!formats)
        return all;
    for (uint32_t i = 0; formats->pColorAttachmentFormats && i < formats->colorAttachmentCount; i++)
        attachments_add_colour(&all, i, formats->pColorAttachmentFormats[i]);
    all.has_depth = format_as_attachment(formats->depthAttachmentFormat).has_depth;
    return all;
}

/* A pointer to state that has no effect may be wild. */
void colour_state_read(struct colour_state *colours, struct state *state,
                       const VkGraphicsPipelineCreateInfo *info,
                       VkGraphicsPipelineLibraryFlagsEXT own_parts)
{
    if (own_parts & VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT)
        colours->is_discarded |= never_rasterizes(info);
    if (!(own_parts & FRAGMENT_OUTPUT_PART) || colours->is_discarded)
        return;
    colours->dynamic = dynamic_pieces(info);
    colours->has_subpass = info->renderPass;
    colours->made_for = attachments_of(state, info);
    if (!colours->made_for.colours)
        return;
    if (info->pMultisampleState && info->pMultisampleState->alphaToOneEnable)
        colours->fixed[COLOURS_SET_TO_ONE] = ALL_ALPHAS;
    if (info->pColorBlendState)
        read_blend(colours, info->pColorBlendState);
}
