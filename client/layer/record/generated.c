#include "generated.h"

#include "client/layer/shaders/executables.h"
#include "client/layer/vk/chain.h"

static void finish(void *object)
{
    const struct commands_layout *layout = object;
    layout->gpu->next.DestroyIndirectCommandsLayoutEXT(layout->gpu->handle, layout->trimmed, NULL);
}

/* The bytes that a token writes below the limit; of any other token, some. */
static VkPushConstantRange range_below(const VkIndirectCommandsLayoutTokenEXT *token,
                                       uint32_t limit, bool *is_cut)
{
    const uint32_t type = token->type;
    if (type != TOKEN_PUSH_DATA && type != TOKEN_PUSH_DATA_SEQUENCE_INDEX)
        return (VkPushConstantRange){ .size = 1 };
    VkPushConstantRange range = token->data.pPushConstant->updateRange;
    const uint32_t room = limit - MIN(range.offset, limit);
    *is_cut = range.size > room;
    range.size = MIN(range.size, room);
    return range;
}

VkResult commands_layout_add(struct state *state, VkIndirectCommandsLayoutEXT handle,
                             const VkIndirectCommandsLayoutCreateInfoEXT *info)
{
    if (!state->heap_layout)
        return VK_SUCCESS;
    const struct gpu *gpu = state->gpu;
    struct spvd_arena arena = CALL_ARENA;
    VkIndirectCommandsLayoutTokenEXT *tokens =
        spvd_arena_alloc(&arena, info->tokenCount + 1, sizeof(*tokens));
    VkIndirectCommandsPushConstantTokenEXT *pushes =
        spvd_arena_alloc(&arena, info->tokenCount + 1, sizeof(*pushes));
    struct commands_layout *layout = object_new(OBJECT_COMMANDS_LAYOUT, sizeof(*layout), NULL);
    VkResult result = tokens && pushes && layout ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
    VkIndirectCommandsLayoutCreateInfoEXT trimmed = *info;
    trimmed.pTokens = tokens;
    trimmed.tokenCount = 0;
    bool differs = false;
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->tokenCount; i++) {
        bool is_cut = false;
        pushes[i].updateRange = range_below(&info->pTokens[i], gpu->heaps.root_offset, &is_cut);
        tokens[trimmed.tokenCount] = info->pTokens[i];
        if (is_cut)
            tokens[trimmed.tokenCount].data.pPushConstant = &pushes[i];
        trimmed.tokenCount += pushes[i].updateRange.size > 0;
        differs |= is_cut;
    }
    if (differs)
        result = gpu->next.CreateIndirectCommandsLayoutEXT(gpu->handle, &trimmed, NULL,
                                                           &layout->trimmed);
    spvd_arena_free(&arena);
    if (!differs || result != VK_SUCCESS) {
        object_release(layout);
        return result;
    }
    layout->gpu = gpu;
    layout->object.finish = finish;
    return state_add(state, layout, KEY(handle)) ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

bool generated_name_plain(struct state *state, struct spvd_arena *arena, const void **chain)
{
    VkGeneratedCommandsPipelineInfoEXT *pipeline =
        chain_edit(arena, chain, TYPE_GENERATED_PIPELINE, sizeof(*pipeline));
    if (pipeline) {
        pipeline->pipeline =
            (VkPipeline)plain_handle(state, OBJECT_PIPELINE, KEY(pipeline->pipeline));
        return true;
    }
    VkGeneratedCommandsShaderInfoEXT *shaders =
        chain_edit(arena, chain, TYPE_GENERATED_SHADERS, sizeof(*shaders));
    VkShaderEXT *handles =
        shaders ? copy_array(arena, shaders->pShaders, shaders->shaderCount, 0, sizeof(VkShaderEXT))
                : NULL;
    if (!handles)
        return !chain_find(*chain, TYPE_GENERATED_PIPELINE) &&
               !chain_find(*chain, TYPE_GENERATED_SHADERS);
    for (uint32_t i = 0; i < shaders->shaderCount; i++)
        handles[i] = (VkShaderEXT)plain_handle(state, OBJECT_SHADER, KEY(handles[i]));
    shaders->pShaders = handles;
    return true;
}
