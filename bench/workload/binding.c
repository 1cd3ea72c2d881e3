/* Descriptor sets and shader stages. */
#include <stdlib.h>

#include "bench/workload/workload.h"

/* The caller frees them. */
static VkDescriptorSetLayoutBinding *describe(const struct binding *bindings, uint32_t count,
                                              VkShaderStageFlags stages)
{
    VkDescriptorSetLayoutBinding *slots = test_alloc(count, sizeof(*slots));
    for (uint32_t i = 0; i < count; i++)
        slots[i] =
            (VkDescriptorSetLayoutBinding){ i, bindings[i].type, bindings[i].count, stages, NULL };
    return slots;
}

VkDescriptorSetLayout make_set_layout(struct gpu *gpu, VkShaderStageFlags stages,
                                      const struct binding *bindings, uint32_t count)
{
    VkDescriptorSetLayoutBinding *slots = describe(bindings, count, stages);
    VkDescriptorSetLayout layout = gpu_set_layout(gpu, 0, slots, NULL, count, NULL);
    free(slots);
    return layout;
}

VkDescriptorPool make_pool(struct gpu *gpu, const struct binding *bindings, uint32_t count,
                           uint32_t set_count)
{
    VkDescriptorSetLayoutBinding *slots = describe(bindings, count, 0);
    VkDescriptorPool pool = gpu_descriptor_pool(gpu, 0, slots, count, set_count, NULL);
    free(slots);
    return pool;
}

VkDescriptorSet make_set(struct gpu *gpu, VkDescriptorPool pool, VkDescriptorSetLayout layout,
                         const struct binding *bindings, uint32_t count)
{
    VkDescriptorSet set = gpu_set(gpu, pool, layout, 0);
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
    VkPipelineShaderStageCreateInfo info = gpu_read_stage(&work->gpu, stage, file);
    free(file);
    return info;
}

VkPipeline make_compute_pipeline(struct workload *work, const char *name, VkPipelineLayout layout)
{
    begin_compiling(work);
    VkComputePipelineCreateInfo info = {
        VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO), .flags = work->pipeline_flags,
        .stage = load_stage(work, name, VK_SHADER_STAGE_COMPUTE_BIT), .layout = layout
    };
    VkPipeline pipeline = gpu_compute_pipeline(&work->gpu, &info);
    end_compiling(work);
    return pipeline;
}
