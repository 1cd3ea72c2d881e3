/* How Vulkan tells the size of each class of descriptor. */
#ifndef SPVD_LAYER_VK_DESCRIPTOR_TYPES_H
#define SPVD_LAYER_VK_DESCRIPTOR_TYPES_H

#include <vulkan/vulkan.h>

#include "common/descriptor_classes.h"

/* Those that a heap can hold, whose sizes vkGetPhysicalDeviceDescriptorSizeEXT gives. */
static const VkDescriptorType heap_descriptor_types[] = {
    VK_DESCRIPTOR_TYPE_SAMPLER,
    VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
    VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
    VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
    VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
    VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT,
    VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR,
};

/* 0 for a class that has no descriptors there. */
static inline size_t
size_in_descriptor_buffer(const VkPhysicalDeviceDescriptorBufferPropertiesEXT *all, bool is_robust,
                          size_t descriptor_class)
{
    const size_t sizes[SPVD_DESCRIPTOR_CLASSES] = {
        [SPVD_DESCRIPTOR_SAMPLER] = all->samplerDescriptorSize,
        [SPVD_DESCRIPTOR_COMBINED_IMAGE_SAMPLER] = all->combinedImageSamplerDescriptorSize,
        [SPVD_DESCRIPTOR_SAMPLED_IMAGE] = all->sampledImageDescriptorSize,
        [SPVD_DESCRIPTOR_STORAGE_IMAGE] = all->storageImageDescriptorSize,
        [SPVD_DESCRIPTOR_UNIFORM_TEXEL_BUFFER] = is_robust
                                                     ? all->robustUniformTexelBufferDescriptorSize
                                                     : all->uniformTexelBufferDescriptorSize,
        [SPVD_DESCRIPTOR_STORAGE_TEXEL_BUFFER] = is_robust
                                                     ? all->robustStorageTexelBufferDescriptorSize
                                                     : all->storageTexelBufferDescriptorSize,
        [SPVD_DESCRIPTOR_UNIFORM_BUFFER] =
            is_robust ? all->robustUniformBufferDescriptorSize : all->uniformBufferDescriptorSize,
        [SPVD_DESCRIPTOR_STORAGE_BUFFER] =
            is_robust ? all->robustStorageBufferDescriptorSize : all->storageBufferDescriptorSize,
        [SPVD_DESCRIPTOR_INPUT_ATTACHMENT] = all->inputAttachmentDescriptorSize,
        [SPVD_ACCELERATION_STRUCTURE_CLASS] = all->accelerationStructureDescriptorSize,
    };
    return sizes[descriptor_class];
}

#endif
