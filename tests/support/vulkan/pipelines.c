#include <stdlib.h>

#include "tests/support/vulkan/gpu.h"

VkDescriptorSetLayout gpu_set_layout(struct gpu *gpu, VkDescriptorSetLayoutCreateFlags flags,
                                     const VkDescriptorSetLayoutBinding *bindings,
                                     const VkDescriptorBindingFlags *binding_flags, uint32_t count,
                                     const void *chain)
{
    VkDescriptorSetLayoutBindingFlagsCreateInfo more = {
        VK_TYPE(DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO),
        .pNext = chain,
        .bindingCount = count,
        .pBindingFlags = binding_flags,
    };
    VkDescriptorSetLayoutCreateInfo info = {
        VK_TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
        .pNext = binding_flags ? &more : chain,
        .flags = flags,
        .bindingCount = count,
        .pBindings = bindings,
    };
    VkDescriptorSetLayout layout;
    GPU_CREATE(gpu, DescriptorSetLayout, &info, &layout);
    return layout;
}

VkDescriptorPool gpu_descriptor_pool(struct gpu *gpu, VkDescriptorPoolCreateFlags flags,
                                     const VkDescriptorSetLayoutBinding *bindings, uint32_t count,
                                     uint32_t set_count, const void *chain)
{
    VkDescriptorPoolInlineUniformBlockCreateInfo blocks = {
        VK_TYPE(DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO), .pNext = chain
    };
    VkDescriptorPoolSize *sizes = test_alloc(count, sizeof(*sizes));
    for (uint32_t i = 0; i < count; i++) {
        sizes[i] = (VkDescriptorPoolSize){ bindings[i].descriptorType,
                                           bindings[i].descriptorCount * set_count };
        if (sizes[i].type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK)
            blocks.maxInlineUniformBlockBindings += set_count;
    }
    VkDescriptorPoolCreateInfo info = {
        VK_TYPE(DESCRIPTOR_POOL_CREATE_INFO),
        .pNext = blocks.maxInlineUniformBlockBindings ? &blocks : chain,
        .flags = flags,
        .maxSets = set_count,
        .poolSizeCount = count,
        .pPoolSizes = sizes,
    };
    VkDescriptorPool pool;
    GPU_CREATE(gpu, DescriptorPool, &info, &pool);
    free(sizes);
    return pool;
}

VkDescriptorSet gpu_set(struct gpu *gpu, VkDescriptorPool pool, VkDescriptorSetLayout layout,
                        uint32_t variable_count)
{
    VkDescriptorSetVariableDescriptorCountAllocateInfo variable = {
        VK_TYPE(DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO),
        .descriptorSetCount = 1,
        .pDescriptorCounts = &variable_count,
    };
    VkDescriptorSetAllocateInfo info = {
        VK_TYPE(DESCRIPTOR_SET_ALLOCATE_INFO),
        .pNext = variable_count ? &variable : NULL,
        .descriptorPool = pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &layout,
    };
    VkDescriptorSet set;
    VK_MUST(vkAllocateDescriptorSets(gpu->device, &info, &set));
    return set;
}

VkPipelineLayout gpu_pipeline_layout(struct gpu *gpu, uint32_t set_count,
                                     const VkDescriptorSetLayout *sets, uint32_t range_count,
                                     const VkPushConstantRange *ranges)
{
    VkPipelineLayoutCreateInfo info = {
        VK_TYPE(PIPELINE_LAYOUT_CREATE_INFO),  .setLayoutCount = set_count,   .pSetLayouts = sets,
        .pushConstantRangeCount = range_count, .pPushConstantRanges = ranges,
    };
    VkPipelineLayout layout;
    GPU_CREATE(gpu, PipelineLayout, &info, &layout);
    return layout;
}

VkPipelineShaderStageCreateInfo gpu_stage(struct gpu *gpu, VkShaderStageFlagBits stage,
                                          const uint32_t *code, size_t size)
{
    VkShaderModuleCreateInfo module = { VK_TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = size,
                                        .pCode = code };
    VkPipelineShaderStageCreateInfo info = { VK_TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                             .stage = stage, .pName = "main" };
    GPU_CREATE(gpu, ShaderModule, &module, &info.module);
    return info;
}

VkPipelineShaderStageCreateInfo gpu_read_stage(struct gpu *gpu, VkShaderStageFlagBits stage,
                                               const char *name)
{
    size_t size;
    uint32_t *code = test_read_shader(name, &size);
    VkPipelineShaderStageCreateInfo info = gpu_stage(gpu, stage, code, size);
    free(code);
    return info;
}

VkPipeline gpu_compute_pipeline(struct gpu *gpu, const VkComputePipelineCreateInfo *info)
{
    VkPipeline pipeline;
    VK_MUST(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, info, NULL, &pipeline));
    GPU_OWN(gpu, Pipeline, pipeline);
    return pipeline;
}

VkGraphicsPipelineCreateInfo gpu_plain_graphics(struct gpu_fixed_state *state, VkExtent2D extent)
{
    *state = (struct gpu_fixed_state){
        .viewport = { 0, 0, (float)extent.width, (float)extent.height, 0, 1 },
        .scissor.extent = extent,
        .assembly = { VK_TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
                      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST },
        .viewports = { VK_TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), NULL, 0, 1, &state->viewport,
                       1, &state->scissor },
        .rasterization = { VK_TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1 },
        .multisample = { VK_TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                         .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT },
        .colour.colorWriteMask = 0xf,
        .blend = { VK_TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO), .attachmentCount = 1,
                   .pAttachments = &state->colour },
    };
    return (VkGraphicsPipelineCreateInfo){
        VK_TYPE(GRAPHICS_PIPELINE_CREATE_INFO),   .pInputAssemblyState = &state->assembly,
        .pViewportState = &state->viewports,      .pRasterizationState = &state->rasterization,
        .pMultisampleState = &state->multisample, .pColorBlendState = &state->blend,
    };
}

VkPipeline gpu_graphics_pipeline(struct gpu *gpu, const VkGraphicsPipelineCreateInfo *info)
{
    VkPipeline pipeline;
    VK_MUST(vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, info, NULL, &pipeline));
    GPU_OWN(gpu, Pipeline, pipeline);
    return pipeline;
}
