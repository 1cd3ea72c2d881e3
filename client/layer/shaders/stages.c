#include "stages.h"

#include "client/layer/vk/chain.h"

#include <stdio.h>

static uint32_t apply_robustness(uint32_t current, uint32_t kinds, uint32_t behaviour)
{
    /* The values for buffers and those for images agree. */
    if (behaviour == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT_EXT)
        return current;
    return behaviour == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT ? current & ~kinds
                                                                            : current | kinds;
}

static const VkPipelineRobustnessCreateInfoEXT *find_robustness(const void *pipeline_chain,
                                                                const void *stage_chain)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT;
    const VkPipelineRobustnessCreateInfoEXT *own = chain_find(stage_chain, type);
    return own ? own : chain_find(pipeline_chain, type);
}

uint32_t stage_vertex_robustness(const void *pipeline_chain, const void *stage_chain)
{
    const VkPipelineRobustnessCreateInfoEXT *info = find_robustness(pipeline_chain, stage_chain);
    return info ? info->vertexInputs : VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT_EXT;
}

uint32_t stage_robustness(uint32_t robustness, const void *pipeline_chain, const void *stage_chain)
{
    const VkPipelineRobustnessCreateInfoEXT *info = find_robustness(pipeline_chain, stage_chain);
    if (!info)
        return robustness;
    robustness = apply_robustness(robustness,
                                  SPVD_ROBUST_UNIFORM_BUFFERS | SPVD_ROBUST_UNIFORM_TEXEL_BUFFERS,
                                  info->uniformBuffers);
    robustness = apply_robustness(robustness,
                                  SPVD_ROBUST_STORAGE_BUFFERS | SPVD_ROBUST_STORAGE_TEXEL_BUFFERS,
                                  info->storageBuffers);
    return apply_robustness(robustness, SPVD_ROBUST_IMAGES, info->images);
}

void read_stage(struct state *state, const VkPipelineShaderStageCreateInfo *stage,
                struct shader_source *source)
{
    const struct module *module = FIND(state, OBJECT_MODULE, stage->module);
    const VkShaderModuleCreateInfo *inline_module =
        chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (module) {
        source->code = module->code;
        source->code_size = module->size;
    } else if (inline_module && !stage->module) {
        source->code = inline_module->pCode;
        source->code_size = inline_module->codeSize;
    }
    source->chain = stage->pNext;
    source->entry_point = stage->pName;
    source->stage = stage->stage;

    const VkDebugUtilsObjectNameInfoEXT *given =
        chain_find(stage->pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
    pthread_mutex_lock(&state->lock);
    const char *name = given ? given->pObjectName : module ? module->object.name : NULL;
    snprintf(source->name, sizeof(source->name), "%s", name ? name : "");
    pthread_mutex_unlock(&state->lock);
}
