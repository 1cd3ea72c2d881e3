/* Shader modules. Their code is kept, since instrumenting needs the pipeline's layout too. */
#include "client/layer/vk/chain.h"
#include "shaders.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct module {
    size_t size;
    uint32_t code[];
};

void read_stage(struct device *device, const VkPipelineShaderStageCreateInfo *stage,
                struct shader_source *source)
{
    const struct module *module = FIND(device, OBJECT_MODULE, stage->module);
    const VkShaderModuleCreateInfo *inline_module =
        chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (module) {
        source->code = module->code;
        source->code_size = module->size;
    } else if (inline_module && !stage->module) {
        source->code = inline_module->pCode;
        source->code_size = inline_module->codeSize;
    }
    source->entry_point = stage->pName;
    source->stage = stage->stage;

    const VkDebugUtilsObjectNameInfoEXT *given =
        chain_find(stage->pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);
    pthread_mutex_lock(&device->state_lock);
    const char *name = given ? given->pObjectName
                             : name_of(device, VK_OBJECT_TYPE_SHADER_MODULE, KEY(stage->module));
    snprintf(source->name, sizeof(source->name), "%s", name ? name : "");
    pthread_mutex_unlock(&device->state_lock);
}

static VkResult CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkShaderModule *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.CreateShaderModule(handle, info, allocator, out);
    struct module *module = result == VK_SUCCESS ? malloc(sizeof(*module) + info->codeSize) : NULL;
    if (module) {
        module->size = info->codeSize;
        memcpy(module->code, info->pCode, info->codeSize);
        device_keep(device, OBJECT_MODULE, KEY(*out), module, free);
    }
    return result;
}

static void DestroyShaderModule(VkDevice handle, VkShaderModule module,
                                const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    free(TAKE(device, OBJECT_MODULE, module));
    name_forget(device, VK_OBJECT_TYPE_SHADER_MODULE, KEY(module));
    device->next.DestroyShaderModule(handle, module, allocator);
}

const struct hook module_hooks[] = { HOOK(CreateShaderModule), HOOK(DestroyShaderModule), { 0 } };
