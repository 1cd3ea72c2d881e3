/* Descriptor sets and shader stages. */
#include <stdlib.h>

#include "bench/workload/workload.h"

VkDescriptorSetLayout make_set_layout(struct gpu *gpu, VkShaderStageFlags stages,
                                      const struct binding *bindings, uint32_t count)
{
    VkDescriptorSetLayoutBinding *slots = test_alloc(count, sizeof(*slots));
    for (uint32_t i = 0; i < count; i++)
        slots[i] =
            (VkDescriptorSetLayoutBinding){ i, bindings[i].type, bindings[i].count, stages, NULL };
    VkDescriptorSetLayoutCreateInfo info = { VK_TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                             .bindingCount = count, .pBindings = slots };
    VkDescriptorSetLayout layout;
    GPU_CREATE(gpu, DescriptorSetLayout, &info, &layout);
    free(slots);
    return layout;
}

VkDescriptorPool make_pool(struct gpu *gpu, const struct binding *bindings, uint32_t count,
                           uint32_t set_count)
{
    VkDescriptorPoolSize *sizes = test_alloc(count, sizeof(*sizes));
    for (uint32_t i = 0; i < count; i++)
        sizes[i] = (VkDescriptorPoolSize){ bindings[i].type, bindings[i].count * set_count };
    VkDescriptorPoolCreateInfo info = { VK_TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = set_count,
                                        .poolSizeCount = count, .pPoolSizes = sizes };
    VkDescriptorPool pool;
    GPU_CREATE(gpu, DescriptorPool, &info, &pool);
    free(sizes);
    return pool;
}

VkDescriptorSet make_set(struct gpu *gpu, VkDescriptorPool pool, VkDescriptorSetLayout layout,
                         const struct binding *bindings, uint32_t count)
{
    VkDescriptorSetAllocateInfo info = { VK_TYPE(DESCRIPTOR_SET_ALLOCATE_INFO),
                                         .descriptorPool = pool, .descriptorSetCount = 1,
                                         .pSetLayouts = &layout };
    VkDescriptorSet set;
    VK_MUST(vkAllocateDescriptorSets(gpu->device, &info, &set));
    for (uint32_t i = 0; i < count; i++) {
        VkWriteDescriptorSet write = {
            VK_TYPE(WRITE_DESCRIPTOR_SET),
            .dstSet = set,
            .dstBinding = i,
            .descriptorCount = bindings[i].count,
            .descriptorType = bindings[i].type,
            .pBufferInfo = bindings[i].buffers,
            .pImageInfo = bindings[i].images,
        };
        vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
    }
    return set;
}

VkPipelineShaderStageCreateInfo load_stage(struct workload *work, const char *name,
                                           VkShaderStageFlagBits stage)
{
    const char *suffix = stage == VK_SHADER_STAGE_COMPUTE_BIT  ? "comp"
                         : stage == VK_SHADER_STAGE_VERTEX_BIT ? "vert"
                                                               : "frag";
    char *file = test_format("bench-%s.%s%s", name, suffix, work->unoptimised ? "" : ".opt");
    VkShaderModuleCreateInfo module = { VK_TYPE(SHADER_MODULE_CREATE_INFO) };
    uint32_t *code = test_read_shader(file, &module.codeSize);
    module.pCode = code;
    VkPipelineShaderStageCreateInfo info = { VK_TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                             .stage = stage, .pName = "main" };
    GPU_CREATE(&work->gpu, ShaderModule, &module, &info.module);
    free(code);
    free(file);
    return info;
}
