#include "tests/device/harness/binding_model.h"

bool is_texel_buffer(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
           type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
}

VkDescriptorType without_dynamic_offset(VkDescriptorType type)
{
    if (type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC)
        return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    return type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                                                             : type;
}

VkDescriptorImageInfo descriptor_image(struct scene *scene, const struct descriptor *descriptor)
{
    VkDescriptorImageInfo info = { .imageLayout = VK_IMAGE_LAYOUT_GENERAL };
    if (descriptor->resource)
        info.imageView = descriptor->resource->view;
    if (descriptor->sampler.sType)
        GPU_CREATE(scene->gpu, Sampler, &descriptor->sampler, &info.sampler);
    return info;
}
