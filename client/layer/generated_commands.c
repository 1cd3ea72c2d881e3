/* Device-generated commands. Their push constants have to match the merged range, as the program's
 * own pushes do. */
#include "chain.h"
#include "root.h"

static bool has_merged_range(struct device *device, VkPipelineLayout handle)
{
    const struct layout *layout = FIND(device, OBJECT_PIPELINE_LAYOUT, handle);
    return layout && layout->place == ROOT_IN_PUSH_CONSTANTS;
}

static bool widen_tokens(struct spvd_arena *arena, VkIndirectCommandsLayoutCreateInfoEXT *info)
{
    VkIndirectCommandsLayoutTokenEXT *tokens =
        copy_array(arena, info->pTokens, info->tokenCount, 0, sizeof(*tokens));
    info->pTokens = tokens;
    for (uint32_t i = 0; tokens && i < info->tokenCount; i++) {
        if (tokens[i].type != VK_INDIRECT_COMMANDS_TOKEN_TYPE_PUSH_CONSTANT_EXT &&
            tokens[i].type != VK_INDIRECT_COMMANDS_TOKEN_TYPE_SEQUENCE_INDEX_EXT)
            continue;
        VkIndirectCommandsPushConstantTokenEXT *push =
            copy_array(arena, tokens[i].data.pPushConstant, 1, 0, sizeof(*push));
        if (!push)
            return false;
        push->updateRange.stageFlags = VK_SHADER_STAGE_ALL;
        tokens[i].data.pPushConstant = push;
    }
    return tokens;
}

/* The layout may be in the chain instead of behind a handle. */
static bool widen_commands_layout(struct device *device, struct spvd_arena *arena,
                                  VkIndirectCommandsLayoutCreateInfoEXT *info)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO;
    if (info->pipelineLayout || !chain_find(info->pNext, type))
        return !has_merged_range(device, info->pipelineLayout) || widen_tokens(arena, info);
    VkPipelineLayoutCreateInfo *chained = chain_edit(arena, &info->pNext, type, sizeof(*chained));
    if (!chained)
        return false;
    layout_widen_push_ranges(device, &chained->pushConstantRangeCount,
                             &chained->pPushConstantRanges);
    return chained->pPushConstantRanges != &device->merged_range || widen_tokens(arena, info);
}

static VkResult CreateIndirectCommandsLayoutEXT(VkDevice handle,
                                                const VkIndirectCommandsLayoutCreateInfoEXT *given,
                                                const VkAllocationCallbacks *allocator,
                                                VkIndirectCommandsLayoutEXT *out)
{
    struct device *device = device_of(handle);
    struct spvd_arena arena = CALL_ARENA;
    VkIndirectCommandsLayoutCreateInfoEXT info = *given;
    VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (widen_commands_layout(device, &arena, &info))
        result = device->next.CreateIndirectCommandsLayoutEXT(handle, &info, allocator, out);
    spvd_arena_free(&arena);
    return result;
}

static VkResult CreateIndirectCommandsLayoutNV(VkDevice handle,
                                               const VkIndirectCommandsLayoutCreateInfoNV *given,
                                               const VkAllocationCallbacks *allocator,
                                               VkIndirectCommandsLayoutNV *out)
{
    struct device *device = device_of(handle);
    struct spvd_arena arena = CALL_ARENA;
    VkIndirectCommandsLayoutCreateInfoNV info = *given;
    VkIndirectCommandsLayoutTokenNV *tokens =
        copy_array(&arena, info.pTokens, info.tokenCount, 0, sizeof(*tokens));
    info.pTokens = tokens;
    for (uint32_t i = 0; tokens && i < info.tokenCount; i++)
        if (tokens[i].tokenType == VK_INDIRECT_COMMANDS_TOKEN_TYPE_PUSH_CONSTANT_NV &&
            has_merged_range(device, tokens[i].pushconstantPipelineLayout))
            tokens[i].pushconstantShaderStageFlags = VK_SHADER_STAGE_ALL;
    VkResult result =
        tokens ? device->next.CreateIndirectCommandsLayoutNV(handle, &info, allocator, out)
               : VK_ERROR_OUT_OF_HOST_MEMORY;
    spvd_arena_free(&arena);
    return result;
}

static VkResult CreateIndirectExecutionSetEXT(VkDevice handle,
                                              const VkIndirectExecutionSetCreateInfoEXT *given,
                                              const VkAllocationCallbacks *allocator,
                                              VkIndirectExecutionSetEXT *out)
{
    struct device *device = device_of(handle);
    VkIndirectExecutionSetCreateInfoEXT info = *given;
    VkIndirectExecutionSetShaderInfoEXT shaders;
    if (info.type == VK_INDIRECT_EXECUTION_SET_INFO_TYPE_SHADER_OBJECTS_EXT) {
        shaders = *info.info.pShaderInfo;
        info.info.pShaderInfo = &shaders;
        layout_widen_push_ranges(device, &shaders.pushConstantRangeCount,
                                 &shaders.pPushConstantRanges);
    }
    return device->next.CreateIndirectExecutionSetEXT(handle, &info, allocator, out);
}

static enum point point_of_stages(VkShaderStageFlags stages)
{
    return stages_reach(stages, POINT_COMPUTE)       ? POINT_COMPUTE
           : stages_reach(stages, POINT_RAY_TRACING) ? POINT_RAY_TRACING
                                                     : POINT_GRAPHICS;
}

static void CmdPreprocessGeneratedCommandsEXT(VkCommandBuffer handle,
                                              const VkGeneratedCommandsInfoEXT *info,
                                              VkCommandBuffer state)
{
    before_preprocessing(state, point_of_stages(info->shaderStages))
        ->CmdPreprocessGeneratedCommandsEXT(handle, info, state);
}

static void CmdExecuteGeneratedCommandsEXT(VkCommandBuffer handle, VkBool32 is_preprocessed,
                                           const VkGeneratedCommandsInfoEXT *info)
{
    enum point point = point_of_stages(info->shaderStages);
    before_generated(handle, point, "vkCmdExecuteGeneratedCommandsEXT", is_preprocessed,
                     info->indirectExecutionSet)
        ->CmdExecuteGeneratedCommandsEXT(handle, is_preprocessed, info);
}

static enum point point_of_nv(const VkGeneratedCommandsInfoNV *info)
{
    return info->pipelineBindPoint == VK_PIPELINE_BIND_POINT_COMPUTE ? POINT_COMPUTE
                                                                     : POINT_GRAPHICS;
}

static void CmdPreprocessGeneratedCommandsNV(VkCommandBuffer handle,
                                             const VkGeneratedCommandsInfoNV *info)
{
    before_preprocessing(handle, point_of_nv(info))->CmdPreprocessGeneratedCommandsNV(handle, info);
}

static void CmdExecuteGeneratedCommandsNV(VkCommandBuffer handle, VkBool32 is_preprocessed,
                                          const VkGeneratedCommandsInfoNV *info)
{
    before_generated(handle, point_of_nv(info), "vkCmdExecuteGeneratedCommandsNV", is_preprocessed,
                     false)
        ->CmdExecuteGeneratedCommandsNV(handle, is_preprocessed, info);
}

const struct hook generated_command_hooks[] = {
    HOOK(CreateIndirectCommandsLayoutEXT), HOOK(CreateIndirectCommandsLayoutNV),
    HOOK(CreateIndirectExecutionSetEXT),   HOOK(CmdPreprocessGeneratedCommandsEXT),
    HOOK(CmdExecuteGeneratedCommandsEXT),  HOOK(CmdPreprocessGeneratedCommandsNV),
    HOOK(CmdExecuteGeneratedCommandsNV),   { 0 },
};
