#include "descriptor_sizes.h"

#include "client/layer/vk/chain.h"
#include "client/layer/vk/extensions.h"
#include "common/descriptor_classes.h"
#include "common/macros.h"

enum { LARGEST_UNIFORM_BLOCK = 16384 }; /* that every device allows */

/* 0 for one that shaders cannot hash. */
static uint32_t hashable(uint64_t size)
{
    return size % sizeof(uint32_t) == 0 && size <= SPVD_MOST_DESCRIPTOR_BYTES ? (uint32_t)size : 0;
}

static void read_buffer_sizes(struct gpu *gpu, const struct instance_commands *next,
                              VkPhysicalDevice physical)
{
    VkPhysicalDeviceDescriptorBufferPropertiesEXT all = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT
    };
    read_properties(next, physical, &all);
    const bool is_robust = gpu->robustness & SPVD_ROBUST_STORAGE_BUFFERS;
    const size_t sizes[SPVD_DESCRIPTOR_CLASSES] = {
        [SPVD_DESCRIPTOR_SAMPLER] = all.samplerDescriptorSize,
        [SPVD_DESCRIPTOR_COMBINED_IMAGE_SAMPLER] = all.combinedImageSamplerDescriptorSize,
        [SPVD_DESCRIPTOR_SAMPLED_IMAGE] = all.sampledImageDescriptorSize,
        [SPVD_DESCRIPTOR_STORAGE_IMAGE] = all.storageImageDescriptorSize,
        [SPVD_DESCRIPTOR_UNIFORM_TEXEL_BUFFER] = is_robust
                                                     ? all.robustUniformTexelBufferDescriptorSize
                                                     : all.uniformTexelBufferDescriptorSize,
        [SPVD_DESCRIPTOR_STORAGE_TEXEL_BUFFER] = is_robust
                                                     ? all.robustStorageTexelBufferDescriptorSize
                                                     : all.storageTexelBufferDescriptorSize,
        [SPVD_DESCRIPTOR_UNIFORM_BUFFER] =
            is_robust ? all.robustUniformBufferDescriptorSize : all.uniformBufferDescriptorSize,
        [SPVD_DESCRIPTOR_STORAGE_BUFFER] =
            is_robust ? all.robustStorageBufferDescriptorSize : all.storageBufferDescriptorSize,
        [SPVD_DESCRIPTOR_INPUT_ATTACHMENT] = all.inputAttachmentDescriptorSize,
        [SPVD_ACCELERATION_STRUCTURE_CLASS] = all.accelerationStructureDescriptorSize,
    };
    for (size_t i = 0; i < SPVD_DESCRIPTOR_CLASSES; i++)
        gpu->buffers.sizes[i] = hashable(sizes[i]);
    gpu->buffers.are_enabled = true;
    gpu->buffers.split_combined_arrays = !all.combinedImageSamplerDescriptorSingleArray;
}

static void read_heap_sizes(struct gpu *gpu, const struct instance_commands *next,
                            VkPhysicalDevice physical)
{
    static const VkDescriptorType types[] = {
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
    VkPhysicalDeviceDescriptorHeapPropertiesEXT all = { .sType = TYPE_HEAP_PROPERTIES };
    read_properties(next, physical, &all);
    for (size_t i = 0; next->GetPhysicalDeviceDescriptorSizeEXT && i < ARRAY_LEN(types); i++)
        gpu->heaps.sizes[spvd_descriptor_class(types[i])] =
            hashable(next->GetPhysicalDeviceDescriptorSizeEXT(physical, types[i]));
    gpu->heaps.are_enabled = true;
    gpu->heaps.data_size = (uint32_t)all.maxPushDataSize;
    gpu->heaps.root_offset =
        (MIN(gpu->heaps.data_size, LARGEST_UNIFORM_BLOCK) & ~7U) - (uint32_t)sizeof(uint64_t);
}

void read_descriptor_sizes(struct gpu *gpu, const struct instance_commands *next,
                           VkPhysicalDevice physical, const VkDeviceCreateInfo *info)
{
    if (chain_has_feature(info->pNext,
                          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT))
        read_buffer_sizes(gpu, next, physical);
    if (chain_has_feature(info->pNext, TYPE_HEAP_FEATURES))
        read_heap_sizes(gpu, next, physical);
    gpu->heaps.have_unseen_pushes =
        extension_is_enabled(info, VK_NV_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME);
}
