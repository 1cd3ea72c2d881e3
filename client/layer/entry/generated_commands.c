/* The objects of device-generated commands. Their push constants have to match the merged range, as
 * the program's own pushes do. */
#include "client/layer/record/generated.h"
#include "client/layer/vk/chain.h"
#include "handles.h"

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
    VkPipelineLayoutCreateInfo *chained = chain_edit(arena, &info->pNext, type, sizeof(*chained));
    if (chained)
        layout_widen_push_ranges(&device->gpu, &chained->pushConstantRangeCount,
                                 &chained->pPushConstantRanges);
    return (chained || !chain_find(info->pNext, type)) &&
           (!device->gpu.push_layout || widen_tokens(arena, info));
}

VkResult hook_CreateIndirectCommandsLayoutEXT(VkDevice handle,
                                              const VkIndirectCommandsLayoutCreateInfoEXT *given,
                                              const VkAllocationCallbacks *allocator,
                                              VkIndirectCommandsLayoutEXT *out)
{
    struct device *device = device_of(handle);
    struct spvd_arena arena = CALL_ARENA;
    VkIndirectCommandsLayoutCreateInfoEXT info = *given;
    VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (widen_commands_layout(device, &arena, &info))
        result = device->gpu.next.CreateIndirectCommandsLayoutEXT(handle, &info, allocator, out);
    if (result == VK_SUCCESS && (result = commands_layout_add(&device->state, *out, &info)) < 0)
        device->gpu.next.DestroyIndirectCommandsLayoutEXT(handle, *out, allocator);
    spvd_arena_free(&arena);
    return result;
}

static void require_too(const struct gpu *gpu,
                        const VkGeneratedCommandsMemoryRequirementsInfoEXT *info,
                        VkMemoryRequirements *all)
{
    VkMemoryRequirements2 more = { .sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2 };
    gpu->next.GetGeneratedCommandsMemoryRequirementsEXT(gpu->handle, info, &more);
    all->size = MAX(all->size, more.memoryRequirements.size);
    all->alignment = MAX(all->alignment, more.memoryRequirements.alignment);
}

/* Under heaps a command may run with a trimmed layout, or with plain variants. */
void hook_GetGeneratedCommandsMemoryRequirementsEXT(
    VkDevice handle, const VkGeneratedCommandsMemoryRequirementsInfoEXT *given,
    VkMemoryRequirements2 *out)
{
    struct device *device = device_of(handle);
    device->gpu.next.GetGeneratedCommandsMemoryRequirementsEXT(handle, given, out);
    const struct commands_layout *layout =
        FIND(&device->state, OBJECT_COMMANDS_LAYOUT, given->indirectCommandsLayout);
    struct spvd_arena arena = CALL_ARENA;
    VkGeneratedCommandsMemoryRequirementsInfoEXT plain = *given, trimmed = *given;
    if (device->state.heap_layout && generated_name_plain(&device->state, &arena, &plain.pNext))
        require_too(&device->gpu, &plain, &out->memoryRequirements);
    if (layout) {
        trimmed.indirectCommandsLayout = layout->trimmed;
        require_too(&device->gpu, &trimmed, &out->memoryRequirements);
    }
    spvd_arena_free(&arena);
}

static bool has_layout(struct state *state, const VkIndirectExecutionSetShaderInfoEXT *shaders)
{
    const struct executable *first = FIND(state, OBJECT_SHADER, shaders->pInitialShaders[0]);
    return !first || (first->layout && !first->layout->uses_heaps);
}

VkResult hook_CreateIndirectCommandsLayoutNV(VkDevice handle,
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
            device->gpu.push_layout)
            tokens[i].pushconstantShaderStageFlags = VK_SHADER_STAGE_ALL;
    VkResult result =
        tokens ? device->gpu.next.CreateIndirectCommandsLayoutNV(handle, &info, allocator, out)
               : VK_ERROR_OUT_OF_HOST_MEMORY;
    spvd_arena_free(&arena);
    return result;
}

VkResult hook_CreateIndirectExecutionSetEXT(VkDevice handle,
                                            const VkIndirectExecutionSetCreateInfoEXT *given,
                                            const VkAllocationCallbacks *allocator,
                                            VkIndirectExecutionSetEXT *out)
{
    struct device *device = device_of(handle);
    VkIndirectExecutionSetCreateInfoEXT info = *given;
    VkIndirectExecutionSetShaderInfoEXT shaders;
    if (info.type == VK_INDIRECT_EXECUTION_SET_INFO_TYPE_SHADER_OBJECTS_EXT &&
        has_layout(&device->state, info.info.pShaderInfo)) {
        shaders = *info.info.pShaderInfo;
        info.info.pShaderInfo = &shaders;
        layout_widen_push_ranges(&device->gpu, &shaders.pushConstantRangeCount,
                                 &shaders.pPushConstantRanges);
    }
    return device->gpu.next.CreateIndirectExecutionSetEXT(handle, &info, allocator, out);
}
