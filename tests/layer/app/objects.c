/* Resources, descriptor sets and layouts. */
#include <stdlib.h>

#include "app.h"

enum { MOST_BINDINGS = 4 };

VkDeviceMemory allocate(struct gpu *gpu, VkMemoryRequirements needs, VkMemoryPropertyFlags wanted,
                        bool addressed)
{
    VkPhysicalDeviceMemoryProperties has;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &has);
    VkMemoryAllocateFlagsInfo flags = {
        TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
    };
    VkMemoryAllocateInfo info = {
        TYPE(MEMORY_ALLOCATE_INFO),
        .pNext = addressed ? &flags : NULL,
        .allocationSize = needs.size,
    };
    while (!(needs.memoryTypeBits & 1U << info.memoryTypeIndex) ||
           (has.memoryTypes[info.memoryTypeIndex].propertyFlags & wanted) != wanted)
        if (++info.memoryTypeIndex == has.memoryTypeCount)
            test_fail("no memory type fits");
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory(gpu->device, &info, NULL, &memory));
    OWN(gpu, DEVICE_MEMORY, memory);
    return memory;
}

struct buffer make_buffer(struct gpu *gpu, uint32_t word_count, uint32_t first,
                          VkBufferUsageFlags more_usage)
{
    bool addressed = gpu->needs.features != FEATURES_FEWEST;
    VkBufferCreateInfo info = {
        TYPE(BUFFER_CREATE_INFO),
        .size = word_count * sizeof(uint32_t),
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT | more_usage |
                 (addressed ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0),
    };
    struct buffer buffer = { 0 };
    CHECK(vkCreateBuffer(gpu->device, &info, NULL, &buffer.handle));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &needs);
    buffer.memory = allocate(
        gpu, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
        addressed);
    OWN(gpu, BUFFER, buffer.handle);
    CHECK(vkBindBufferMemory(gpu->device, buffer.handle, buffer.memory, 0));
    CHECK(vkMapMemory(gpu->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, (void **)&buffer.words));
    for (uint32_t i = 0; i < word_count; i++)
        buffer.words[i] = first + i;
    VkBufferDeviceAddressInfo address = { TYPE(BUFFER_DEVICE_ADDRESS_INFO),
                                          .buffer = buffer.handle };
    if (addressed)
        buffer.address = vkGetBufferDeviceAddress(gpu->device, &address);
    return buffer;
}

VkImageView fill_and_view(struct gpu *gpu, VkImage image, VkFormat format, uint32_t value)
{
    const VkImageSubresourceRange all = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 };
    VkImageViewCreateInfo info = {
        TYPE(IMAGE_VIEW_CREATE_INFO),      .image = image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format,
        .subresourceRange = all,
    };
    VkImageView view;
    CHECK(vkCreateImageView(gpu->device, &info, NULL, &view));
    OWN(gpu, IMAGE_VIEW, view);

    VkImageMemoryBarrier change = {
        TYPE(IMAGE_MEMORY_BARRIER),
        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .image = image,
        .subresourceRange = all,
    };
    vkCmdPipelineBarrier(gpu->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &change);
    vkCmdClearColorImage(gpu->commands, image, VK_IMAGE_LAYOUT_GENERAL,
                         &(VkClearColorValue){ .uint32 = { value } }, 1, &all);
    barrier(gpu->commands);
    return view;
}

struct image make_image(struct gpu *gpu, VkFormat format, uint32_t value)
{
    VkImageCreateInfo info = {
        TYPE(IMAGE_CREATE_INFO),
        .imageType = VK_IMAGE_TYPE_2D,
        .format = format,
        .extent = { 2, 2, 1 },
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                 VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    struct image image;
    CHECK(vkCreateImage(gpu->device, &info, NULL, &image.handle));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, image.handle, &needs);
    CHECK(vkBindImageMemory(gpu->device, image.handle, allocate(gpu, needs, 0, false), 0));
    OWN(gpu, IMAGE, image.handle);
    image.view = fill_and_view(gpu, image.handle, format, value);
    return image;
}

VkSampler make_sampler(struct gpu *gpu)
{
    VkSampler sampler;
    CHECK(vkCreateSampler(gpu->device, &(VkSamplerCreateInfo){ TYPE(SAMPLER_CREATE_INFO) }, NULL,
                          &sampler));
    OWN(gpu, SAMPLER, sampler);
    return sampler;
}

VkFence make_fence(struct gpu *gpu)
{
    VkFence fence;
    CHECK(
        vkCreateFence(gpu->device, &(VkFenceCreateInfo){ TYPE(FENCE_CREATE_INFO) }, NULL, &fence));
    OWN(gpu, FENCE, fence);
    return fence;
}

static bool updates_after_bind(const struct set_shape *shape)
{
    return shape->binding_flags & VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT;
}

VkDescriptorSetLayout make_set_layout(struct gpu *gpu, const struct set_shape *shape)
{
    VkDescriptorSetLayoutBinding bindings[MOST_BINDINGS];
    VkDescriptorBindingFlags flags[MOST_BINDINGS] = { shape->binding_flags };
    VkShaderStageFlags stages = shape->stages ? shape->stages : VK_SHADER_STAGE_ALL;
    uint32_t count = 0;
    for (; count <= shape->more_bindings; count++)
        bindings[count] =
            (VkDescriptorSetLayoutBinding){ count, shape->type, shape->count, stages, NULL };
    if (shape->then_sampler) {
        bindings[count] =
            (VkDescriptorSetLayoutBinding){ count, VK_DESCRIPTOR_TYPE_SAMPLER, 1, stages, NULL };
        count++;
    }
    bindings[count - 1].pImmutableSamplers = shape->immutable_sampler;
    VkDescriptorSetLayoutBindingFlagsCreateInfo flags_info = {
        TYPE(DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO),
        .pNext = shape->chain,
        .bindingCount = count,
        .pBindingFlags = flags,
    };
    VkDescriptorSetLayoutCreateInfo info = {
        TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
        .pNext = shape->binding_flags ? &flags_info : shape->chain,
        .flags = shape->flags,
        .bindingCount = count,
        .pBindings = bindings,
    };
    if (updates_after_bind(shape))
        info.flags |= VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT;
    VkDescriptorSetLayout layout;
    CHECK(vkCreateDescriptorSetLayout(gpu->device, &info, NULL, &layout));
    OWN(gpu, DESCRIPTOR_SET_LAYOUT, layout);
    return layout;
}

VkDescriptorSet make_set(struct gpu *gpu, VkDescriptorSetLayout layout,
                         const struct set_shape *shape)
{
    VkDescriptorPoolSize sizes[] = {
        { shape->type, shape->count * (shape->more_bindings + 1) },
        { VK_DESCRIPTOR_TYPE_SAMPLER, 1 },
    };
    VkDescriptorPoolInlineUniformBlockCreateInfo blocks = {
        TYPE(DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO),
        .maxInlineUniformBlockBindings = 1,
    };
    VkDescriptorPoolCreateInfo pool = {
        TYPE(DESCRIPTOR_POOL_CREATE_INFO),
        .pNext = shape->type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK ? &blocks : shape->chain,
        .flags = updates_after_bind(shape) ? VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT : 0,
        .maxSets = 1,
        .poolSizeCount = ARRAY_LEN(sizes),
        .pPoolSizes = sizes,
    };
    VkDescriptorSetVariableDescriptorCountAllocateInfo counts = {
        TYPE(DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO),
        .descriptorSetCount = 1,
        .pDescriptorCounts = &shape->variable_count,
    };
    VkDescriptorSetAllocateInfo info = {
        TYPE(DESCRIPTOR_SET_ALLOCATE_INFO),
        .pNext = shape->variable_count ? &counts : NULL,
        .descriptorSetCount = 1,
        .pSetLayouts = &layout,
    };
    CHECK(vkCreateDescriptorPool(gpu->device, &pool, NULL, &info.descriptorPool));
    OWN(gpu, DESCRIPTOR_POOL, info.descriptorPool);
    VkDescriptorSet set;
    CHECK(vkAllocateDescriptorSets(gpu->device, &info, &set));
    return set;
}

void write_buffer(struct gpu *gpu, VkDescriptorSet set, VkDescriptorType type, uint32_t element,
                  VkBuffer buffer, VkDeviceSize range)
{
    VkWriteDescriptorSet write = {
        TYPE(WRITE_DESCRIPTOR_SET), .dstSet = set,
        .dstArrayElement = element, .descriptorCount = 1,
        .descriptorType = type,     .pBufferInfo = &(VkDescriptorBufferInfo){ buffer, 0, range },
    };
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

void write_image(struct gpu *gpu, VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                 VkImageView view, VkSampler sampler)
{
    VkWriteDescriptorSet write = {
        TYPE(WRITE_DESCRIPTOR_SET),
        .dstSet = set,
        .dstBinding = binding,
        .descriptorCount = 1,
        .descriptorType = type,
        .pImageInfo = &(VkDescriptorImageInfo){ sampler, view, VK_IMAGE_LAYOUT_GENERAL },
    };
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

VkPipelineLayout make_layout(struct gpu *gpu, uint32_t set_count, const VkDescriptorSetLayout *sets,
                             uint32_t range_count, const VkPushConstantRange *ranges)
{
    VkPipelineLayoutCreateInfo info = {
        TYPE(PIPELINE_LAYOUT_CREATE_INFO),     .setLayoutCount = set_count,   .pSetLayouts = sets,
        .pushConstantRangeCount = range_count, .pPushConstantRanges = ranges,
    };
    VkPipelineLayout layout;
    CHECK(vkCreatePipelineLayout(gpu->device, &info, NULL, &layout));
    OWN(gpu, PIPELINE_LAYOUT, layout);
    return layout;
}

VkPipelineShaderStageCreateInfo make_stage(struct gpu *gpu, VkShaderStageFlagBits stage,
                                           const char *shader)
{
    VkShaderModuleCreateInfo module = { TYPE(SHADER_MODULE_CREATE_INFO) };
    uint32_t *code = test_read_shader(shader, &module.codeSize);
    module.pCode = code;
    VkPipelineShaderStageCreateInfo info = { TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                             .stage = stage, .pName = "main" };
    CHECK(vkCreateShaderModule(gpu->device, &module, NULL, &info.module));
    OWN(gpu, SHADER_MODULE, info.module);
    free(code);
    return info;
}
