#include "descriptor_sizes.h"

#include "client/layer/vk/chain.h"
#include "client/layer/vk/descriptor_types.h"
#include "client/layer/vk/extensions.h"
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
    for (size_t i = 0; i < SPVD_DESCRIPTOR_CLASSES; i++)
        gpu->buffers.sizes[i] = hashable(size_in_descriptor_buffer(&all, is_robust, i));
    gpu->buffers.are_enabled = true;
    gpu->buffers.split_combined_arrays = !all.combinedImageSamplerDescriptorSingleArray;
}

static void read_heap_sizes(struct gpu *gpu, const struct instance_commands *next,
                            VkPhysicalDevice physical)
{
    VkPhysicalDeviceDescriptorHeapPropertiesEXT all = { .sType = TYPE_HEAP_PROPERTIES };
    read_properties(next, physical, &all);
    for (size_t i = 0;
         next->GetPhysicalDeviceDescriptorSizeEXT && i < ARRAY_LEN(heap_descriptor_types); i++)
        gpu->heaps.sizes[spvd_descriptor_class(heap_descriptor_types[i])] =
            hashable(next->GetPhysicalDeviceDescriptorSizeEXT(physical, heap_descriptor_types[i]));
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
