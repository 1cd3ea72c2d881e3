/* The commands that make descriptors for the program's own memory. The driver writes to zeroed
 * bytes of the layer's first: it may leave gaps, and the program's memory may be slow to read.
 *
 * Some programs state too small a size, and work because the driver ignores it. Such a call goes to
 * the driver a second time, as it was made, once the catalogue knows what a right one writes. */
#include "client/layer/state/catalogue.h"
#include "client/layer/state/views.h"
#include "common/descriptor_classes.h"
#include "handles.h"

#include <string.h>

struct descriptor_bytes {
    _Alignas(64) char at[SPVD_MOST_DESCRIPTOR_BYTES];
};

/* 0 for one that is not catalogued. */
static size_t size_of(const struct device *device, const uint32_t *sizes, VkDescriptorType type)
{
    const uint32_t class = spvd_descriptor_class(type);
    return device->state.catalogue && class < SPVD_DESCRIPTOR_CLASSES ? sizes[class] : 0;
}

/* The catalogue comes first, since running work may find the bytes at once. out may be NULL. */
static void hand_over(struct device *device, const struct descriptor_bytes *bytes, size_t size,
                      const struct descriptor_source *source, void *out)
{
    pthread_mutex_lock(&device->state.lock);
    catalogue_add(device->state.catalogue, bytes->at, size, source);
    pthread_mutex_unlock(&device->state.lock);
    if (out)
        memcpy(out, bytes->at, size);
}

static void find_objects(struct state *state, struct descriptor_source *source, VkImageView view,
                         VkSampler sampler)
{
    source->resource = FIND(state, OBJECT_IMAGE_VIEW, view);
    source->sampler = FIND(state, OBJECT_SAMPLER, sampler);
    source->is_unknown = (view && !source->resource) || (sampler && !source->sampler);
}

static struct descriptor_source source_in_buffer(struct state *state,
                                                 const VkDescriptorGetInfoEXT *info)
{
    struct descriptor_source source = { .type = info->type };
    const VkDescriptorImageInfo *image = info->data.pSampledImage;
    const VkDescriptorAddressInfoEXT *range = info->data.pUniformBuffer;
    switch (info->type) {
    case VK_DESCRIPTOR_TYPE_SAMPLER:
        find_objects(state, &source, VK_NULL_HANDLE, *info->data.pSampler);
        break;
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
        if (image && image->imageView)
            find_objects(state, &source, image->imageView,
                         info->type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER ? image->sampler
                                                                                 : VK_NULL_HANDLE);
        break;
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR:
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_NV:
        source.address = info->data.accelerationStructure;
        break;
    default:
        source.address = range ? range->address : 0;
        source.size = range ? range->range : 0;
        if (range && info->type < VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER)
            source.format = range->format;
    }
    return source;
}

void hook_GetDescriptorEXT(VkDevice handle, const VkDescriptorGetInfoEXT *info, size_t size,
                           void *out)
{
    struct device *device = device_of(handle);
    const size_t own_size = size_of(device, device->gpu.buffers.sizes, info->type);
    struct descriptor_bytes bytes = { 0 };
    const bool takes_several =
        info->type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER && size > own_size;
    if (!own_size || takes_several) {
        device->gpu.next.GetDescriptorEXT(handle, info, size, out);
        return;
    }
    device->gpu.next.GetDescriptorEXT(handle, info, own_size, bytes.at);
    const struct descriptor_source source = source_in_buffer(&device->state, info);
    const bool has_room = size >= own_size;
    hand_over(device, &bytes, own_size, &source, has_room ? out : NULL);
    if (!has_room)
        device->gpu.next.GetDescriptorEXT(handle, info, size, out);
}

/* In place of the program's range, for a descriptor of that size. */
static VkHostAddressRangeEXT own_range(struct descriptor_bytes *bytes, size_t size,
                                       const VkHostAddressRangeEXT *given)
{
    return (VkHostAddressRangeEXT){ bytes->at, MIN(MAX(given->size, size), sizeof(*bytes)) };
}

/* view is the room for the model of one. */
static struct descriptor_source
source_in_heap(struct state *state, const VkResourceDescriptorInfoEXT *info, struct resource *view)
{
    struct descriptor_source source = { .type = info->type };
    if (!info->data.pImage)
        return source;
    switch (info->type) {
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
        source.resource = FIND(state, OBJECT_IMAGE, info->data.pImage->pView->image);
        source.is_unknown = !source.resource;
        *view = image_view_model(state, source.resource, info->data.pImage->pView);
        source.view = view;
        break;
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
        source.address = info->data.pTexelBuffer->addressRange.address;
        source.size = info->data.pTexelBuffer->addressRange.size;
        source.format = info->data.pTexelBuffer->format;
        break;
    default:
        source.address = info->data.pAddressRange->address;
        source.size = info->data.pAddressRange->size;
    }
    return source;
}

static VkResult write_resource(struct device *device, const VkResourceDescriptorInfoEXT *info,
                               const VkHostAddressRangeEXT *out)
{
    const struct gpu *gpu = &device->gpu;
    const size_t size = size_of(device, gpu->heaps.sizes, info->type);
    struct resource view;
    const struct descriptor_source source =
        size ? source_in_heap(&device->state, info, &view) : (struct descriptor_source){ 0 };
    if (!size || (source.view && view.takes_several_descriptors))
        return gpu->next.WriteResourceDescriptorsEXT(gpu->handle, 1, info, out);
    struct descriptor_bytes bytes = { 0 };
    const VkHostAddressRangeEXT own = own_range(&bytes, size, out);
    const VkResult result = gpu->next.WriteResourceDescriptorsEXT(gpu->handle, 1, info, &own);
    const bool has_room = out->size >= size;
    if (result == VK_SUCCESS)
        hand_over(device, &bytes, size, &source, has_room ? out->address : NULL);
    return has_room ? result : gpu->next.WriteResourceDescriptorsEXT(gpu->handle, 1, info, out);
}

VkResult hook_WriteResourceDescriptorsEXT(VkDevice handle, uint32_t count,
                                          const VkResourceDescriptorInfoEXT *infos,
                                          const VkHostAddressRangeEXT *out)
{
    struct device *device = device_of(handle);
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++)
        result = write_resource(device, &infos[i], &out[i]);
    return result;
}

static VkResult write_sampler(struct device *device, const VkSamplerCreateInfo *info,
                              const VkHostAddressRangeEXT *out)
{
    const struct gpu *gpu = &device->gpu;
    const size_t size = size_of(device, gpu->heaps.sizes, VK_DESCRIPTOR_TYPE_SAMPLER);
    const struct descriptor_source source = {
        .type = VK_DESCRIPTOR_TYPE_SAMPLER,
        .lacked_traits = sampler_model(&device->state, info).lacked_traits
    };
    if (!size)
        return gpu->next.WriteSamplerDescriptorsEXT(gpu->handle, 1, info, out);
    struct descriptor_bytes bytes = { 0 };
    const VkHostAddressRangeEXT own = own_range(&bytes, size, out);
    const VkResult result = gpu->next.WriteSamplerDescriptorsEXT(gpu->handle, 1, info, &own);
    const bool has_room = out->size >= size;
    if (result == VK_SUCCESS)
        hand_over(device, &bytes, size, &source, has_room ? out->address : NULL);
    return has_room ? result : gpu->next.WriteSamplerDescriptorsEXT(gpu->handle, 1, info, out);
}

VkResult hook_WriteSamplerDescriptorsEXT(VkDevice handle, uint32_t count,
                                         const VkSamplerCreateInfo *infos,
                                         const VkHostAddressRangeEXT *out)
{
    struct device *device = device_of(handle);
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++)
        result = write_sampler(device, &infos[i], &out[i]);
    return result;
}
