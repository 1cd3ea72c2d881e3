/* mismatch USE WAY...: one use of layer-mismatch.comp, with descriptors as the ways ask. */
#include <stdlib.h>

#include "app.h"

static VkImageView make_view(struct app *app, VkFormat format, VkImageUsageFlags usage)
{
    const VkImageAspectFlags aspect =
        format == VK_FORMAT_D16_UNORM ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    const VkImageCreateInfo info = gpu_image_info(format, (VkExtent2D){ 2, 2 }, usage);
    VkImage image = gpu_image(&app->gpu, &info);
    gpu_change_layout(app->commands, image, aspect, VK_IMAGE_LAYOUT_UNDEFINED,
                      VK_IMAGE_LAYOUT_GENERAL);
    return gpu_view(&app->gpu, image, VK_IMAGE_VIEW_TYPE_2D, format, aspect);
}

static void write_counts(struct app *app, VkDescriptorSet set)
{
    const VkFormat format = asked_for(app, "bytes") ? VK_FORMAT_R8G8B8A8_UINT : VK_FORMAT_R32_UINT;
    const VkBufferViewCreateInfo info = {
        VK_TYPE(BUFFER_VIEW_CREATE_INFO),
        .buffer = make_buffer(app, 4, 0, VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT).handle,
        .format = format, .range = VK_WHOLE_SIZE
    };
    VkBufferView view;
    GPU_CREATE(&app->gpu, BufferView, &info, &view);
    const VkWriteDescriptorSet write = { VK_TYPE(WRITE_DESCRIPTOR_SET),
                                         .dstSet = set,
                                         .dstBinding = 4,
                                         .descriptorCount = 1,
                                         .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
                                         .pTexelBufferView = &view };
    vkUpdateDescriptorSets(app->gpu.device, 1, &write, 0, NULL);
    write_image(app, set, 3, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                make_view(app, format, VK_IMAGE_USAGE_STORAGE_BIT), VK_NULL_HANDLE);
}

static void mismatch(struct app *app)
{
    const VkSamplerAddressMode edge = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    const VkSamplerCreateInfo info = { VK_TYPE(SAMPLER_CREATE_INFO), .addressModeU = edge,
                                       .addressModeV = edge,
                                       .compareEnable = asked_for(app, "comparing"),
                                       .unnormalizedCoordinates = asked_for(app, "unnormalized") };
    VkSampler sampler;
    GPU_CREATE(&app->gpu, Sampler, &info, &sampler);
    const VkSampler *immutable = asked_for(app, "immutable") ? &sampler : NULL;
    const VkDescriptorSetLayoutBinding bindings[] = {
        { 0, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 1, VK_SHADER_STAGE_ALL, NULL },
        { 1, VK_DESCRIPTOR_TYPE_SAMPLER, 1, VK_SHADER_STAGE_ALL, immutable },
        { 2, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_ALL, immutable },
        { 3, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1, VK_SHADER_STAGE_ALL, NULL },
        { 4, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, 1, VK_SHADER_STAGE_ALL, NULL },
    };
    struct gpu *gpu = &app->gpu;
    const VkDescriptorSetLayout sets[] = {
        app->results_layout, gpu_set_layout(gpu, 0, bindings, NULL, ARRAY_LEN(bindings), NULL)
    };
    struct probe probe = { app, VK_SHADER_STAGE_COMPUTE_BIT, .set_layout = sets[1] };
    probe.layout = gpu_pipeline_layout(gpu, 2, sets, 1,
                                       &(VkPushConstantRange){ probe.stage, 0, sizeof(uint32_t) });
    probe.set = gpu_set(gpu, gpu_descriptor_pool(gpu, 0, bindings, ARRAY_LEN(bindings), 1, NULL),
                        sets[1], 0);
    VkImageView view =
        make_view(app, asked_for(app, "colour") ? VK_FORMAT_R8G8B8A8_UNORM : VK_FORMAT_D16_UNORM,
                  VK_IMAGE_USAGE_SAMPLED_BIT);
    for (uint32_t i = 0; i < 3; i++)
        if (i != 1 || !immutable)
            write_image(app, probe.set, i, bindings[i].descriptorType, view,
                        immutable ? VK_NULL_HANDLE : sampler);
    write_counts(app, probe.set);
    probe_create_pipeline(&probe,
                          &(VkComputePipelineCreateInfo){
                              VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
                              .stage = gpu_read_stage(gpu, probe.stage, "layer-mismatch.comp"),
                              .layout = probe.layout });
    probe_bind(&probe);
    const uint32_t use = (uint32_t)strtoul(app->arguments[0], NULL, 10);
    vkCmdPushConstants(app->commands, probe.layout, probe.stage, 0, sizeof(use), &use);
    vkCmdDispatch(app->commands, 1, 1, 1);
}

const struct scenario mismatch_scenarios[] = {
    { "mismatch", mismatch, VULKAN_1(3) },
    { 0 },
};
