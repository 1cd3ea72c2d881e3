#include "replacements.h"

#include "client/layer/vk/chain.h"

bool replacements_add(struct replacements *replacements, VkPipelineShaderStageCreateInfo *stage,
                      struct spvd_result *result)
{
    const struct gpu *gpu = replacements->gpu;
    struct replacement *added = spvd_arena_alloc(replacements->arena, 1, sizeof(*added));
    VkShaderModuleCreateInfo fresh = { .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO };
    VkShaderModuleCreateInfo *info =
        stage->module ? &fresh
                      : chain_edit(replacements->arena, &stage->pNext, fresh.sType, sizeof(fresh));
    if (!added || !info)
        return false;
    info->pCode = spvd_result_code(result);
    info->codeSize = spvd_result_code_size(result);
    VkShaderModule module = VK_NULL_HANDLE;
    if (stage->module &&
        gpu->next.CreateShaderModule(gpu->handle, info, NULL, &module) != VK_SUCCESS)
        return false;
    stage->module = module;
    *added = (struct replacement){ replacements->first, result, module };
    replacements->first = added;
    return true;
}

void replacements_release(struct replacements *replacements)
{
    const struct gpu *gpu = replacements->gpu;
    for (struct replacement *each = replacements->first; each; each = each->next) {
        gpu->next.DestroyShaderModule(gpu->handle, each->module, NULL);
        spvd_result_free(each->result);
    }
    replacements->first = NULL;
}
