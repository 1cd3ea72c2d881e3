/* Memory, buffers, images, their views and samplers. */
#include "client/layer/state/resources.h"

#include "client/layer/report/unchecked.h"
#include "client/layer/state/shadowing.h"
#include "client/layer/state/views.h"
#include "client/layer/vk/chain.h"
#include "client/layer/vk/formats.h"
#include "handles.h"

#define MODEL(...) (&(struct resource){ .object.kind = __VA_ARGS__ })

enum { MOST_PLANES = 4 };

static void bind_image(struct device *device, VkImage handle, VkDeviceMemory memory,
                       VkDeviceSize offset)
{
    struct resource *image = FIND(&device->state, OBJECT_IMAGE, handle);
    struct resource *parent = FIND(&device->state, OBJECT_MEMORY, memory);
    resource_set_parent(image, parent);
    if (!image || image->details.dimensions.is_linear)
        shadowing_expose(parent, offset, VK_WHOLE_SIZE);
}

static void bind_buffer(struct device *device, VkBuffer handle, VkDeviceMemory memory,
                        VkDeviceSize offset)
{
    struct resource *buffer = FIND(&device->state, OBJECT_BUFFER, handle);
    struct resource *parent = FIND(&device->state, OBJECT_MEMORY, memory);
    if (buffer)
        buffer->place =
            parent ? parent->place + offset : place_for_bytes(&device->state.places, buffer->size);
    resource_set_parent(buffer, parent);
    shadowing_bind_buffer(buffer, parent, offset);
    if (device->gpu.shares_semaphores && device->work.pending > 0)
        work_publish_ranges(&device->work);
}

/* Any memory but one image's may come to hold a buffer that is inspected. */
static bool allow_addresses(const struct device *device, struct spvd_arena *arena,
                            VkMemoryAllocateInfo *info)
{
    const VkMemoryDedicatedAllocateInfo *dedicated =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
    if (!device->recorder.inspector.pipeline || (dedicated && dedicated->image))
        return true;
    VkMemoryAllocateFlagsInfo *flags = chain_provide(
        arena, &info->pNext, VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, sizeof(*flags));
    if (flags)
        flags->flags |= VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
    return flags;
}

VkResult hook_AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDeviceMemory *out)
{
    struct device *device = device_of(handle);
    struct spvd_arena arena = CALL_ARENA;
    VkMemoryAllocateInfo settled = *info;
    VkResult result = allow_addresses(device, &arena, &settled)
                          ? device->gpu.next.AllocateMemory(handle, &settled, allocator, out)
                          : VK_ERROR_OUT_OF_HOST_MEMORY;
    if ((result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_TOO_MANY_OBJECTS) &&
        work_make_room(&device->work))
        result = device->gpu.next.AllocateMemory(handle, &settled, allocator, out);
    spvd_arena_free(&arena);
    if (result == VK_SUCCESS)
        resource_add(&device->state, KEY(*out),
                     MODEL(OBJECT_MEMORY,
                           .place = place_for_bytes(&device->state.places, info->allocationSize),
                           .is_followed = shadowing_follows_memory(info)));
    return result;
}

VkResult hook_MapMemory(VkDevice handle, VkDeviceMemory memory, VkDeviceSize offset,
                        VkDeviceSize size, VkMemoryMapFlags flags, void **out)
{
    struct device *device = device_of(handle);
    shadowing_expose(FIND(&device->state, OBJECT_MEMORY, memory), offset, size);
    return device->gpu.next.MapMemory(handle, memory, offset, size, flags, out);
}

VkResult hook_MapMemory2(VkDevice handle, const VkMemoryMapInfo *info, void **out)
{
    struct device *device = device_of(handle);
    shadowing_expose(FIND(&device->state, OBJECT_MEMORY, info->memory), info->offset, info->size);
    return device->gpu.next.MapMemory2(handle, info, out);
}

static uint64_t usage_of(const VkBufferCreateInfo *info)
{
    const VkBufferUsageFlags2CreateInfo *wide =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO);
    return wide ? wide->usage : info->usage;
}

/* Without the feature that flag means nothing, and the program's memory will not allow it. */
static bool is_addressable(const struct device *device, const VkBufferCreateInfo *info)
{
    return !device->gpu.lends_addresses &&
           usage_of(info) & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
}

/* The inspector reads by address. External memory may not allow another usage. */
static bool is_inspected(const struct device *device, const VkBufferCreateInfo *info)
{
    const uint64_t read =
        VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT |
        (device->gpu.rules.allows_any_depth ? 0 : VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
    const VkExternalMemoryBufferCreateInfo *external =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO);
    return device->recorder.inspector.pipeline && usage_of(info) & read &&
           !(external && external->handleTypes);
}

/* False if memory ran out. */
static bool settle_address_usage(struct device *device, struct spvd_arena *arena,
                                 VkBufferCreateInfo *info)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO;
    const uint64_t address = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, given = usage_of(info);
    uint64_t usage = is_addressable(device, info) || is_inspected(device, info) ? given | address
                                                                                : given & ~address;
    if (usage == given)
        return true;
    /* A buffer has to have some usage. */
    usage = usage ? usage : VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    VkBufferUsageFlags2CreateInfo *wide = chain_edit(arena, &info->pNext, type, sizeof(*wide));
    if (wide)
        wide->usage = usage;
    else
        info->usage = (VkBufferUsageFlags)usage;
    return wide || !chain_find(info->pNext, type);
}

void hook_GetDeviceBufferMemoryRequirements(VkDevice handle,
                                            const VkDeviceBufferMemoryRequirements *given,
                                            VkMemoryRequirements2 *out)
{
    struct device *device = device_of(handle);
    struct spvd_arena arena = CALL_ARENA;
    VkBufferCreateInfo buffer = *given->pCreateInfo;
    VkDeviceBufferMemoryRequirements info = *given;
    if (settle_address_usage(device, &arena, &buffer))
        info.pCreateInfo = &buffer;
    device->gpu.next.GetDeviceBufferMemoryRequirements(handle, &info, out);
    spvd_arena_free(&arena);
}

VkResult hook_CreateBuffer(VkDevice handle, const VkBufferCreateInfo *info,
                           const VkAllocationCallbacks *allocator, VkBuffer *out)
{
    struct device *device = device_of(handle);
    struct spvd_arena arena = CALL_ARENA;
    VkBufferCreateInfo settled = *info;
    count_unknown_parts("a buffer", info->pNext, info->flags & ~KNOWN_BUFFER_FLAGS);
    VkResult result = settle_address_usage(device, &arena, &settled)
                          ? device->gpu.next.CreateBuffer(handle, &settled, allocator, out)
                          : VK_ERROR_OUT_OF_HOST_MEMORY;
    const uint64_t usage = usage_of(info);
    const bool addressable =
        recorder_is_prepared(&device->recorder) && is_addressable(device, info);
    bool is_writable = addressable || usage & (VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                               VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT);
    const uint64_t readable = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                              VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                              VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT;
    spvd_arena_free(&arena);
    if (result != VK_SUCCESS)
        return result;
    /* The addresses of an unknown buffer would be reported as wild. */
    if (!resource_add(&device->state, KEY(*out),
                      MODEL(OBJECT_BUFFER, .size = info->size, .addressable = addressable,
                            .lacked_traits = SPVD_TRAIT_IMAGE | SPVD_TRAIT_TEXEL_BUFFER,
                            .has_lent_address = is_inspected(device, info),
                            .is_followed = shadowing_follows_buffer(info, usage),
                            .takes_stores = is_writable,
                            .is_for_shaders = is_writable || usage & readable,
                            .writable_bytes = is_writable ? info->size : 0))) {
        device->gpu.next.DestroyBuffer(handle, *out, allocator);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    if (info->flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT)
        bind_buffer(device, *out, VK_NULL_HANDLE, 0);
    return VK_SUCCESS;
}

VkResult hook_BindBufferMemory(VkDevice handle, VkBuffer buffer, VkDeviceMemory memory,
                               VkDeviceSize offset)
{
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.BindBufferMemory(handle, buffer, memory, offset);
    if (result == VK_SUCCESS)
        bind_buffer(device, buffer, memory, offset);
    return result;
}

/* With VkBindMemoryStatus, some binds can hold though the call fails. */
static bool is_bound(const void *chain, VkResult overall)
{
    const struct {
        VkBaseInStructure head;
        VkResult *result;
    } *status = chain_find(chain, TYPE_BIND_MEMORY_STATUS);
    return overall == VK_SUCCESS || (status && *status->result == VK_SUCCESS);
}

VkResult hook_BindBufferMemory2(VkDevice handle, uint32_t count,
                                const VkBindBufferMemoryInfo *infos)
{
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.BindBufferMemory2(handle, count, infos);
    for (uint32_t i = 0; i < count; i++)
        if (is_bound(infos[i].pNext, result))
            bind_buffer(device, infos[i].buffer, infos[i].memory, infos[i].memoryOffset);
    return result;
}

VkResult hook_CreateBufferView(VkDevice handle, const VkBufferViewCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkBufferView *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.CreateBufferView(handle, info, allocator, out);
    struct resource *buffer = FIND(&device->state, OBJECT_BUFFER, info->buffer);
    if (result != VK_SUCCESS || !buffer)
        return result;
    count_unknown_parts("a buffer view", info->pNext, info->flags);
    uint64_t bytes = info->range == VK_WHOLE_SIZE ? buffer->size - info->offset : info->range;
    const struct resource view = buffer_view_model(buffer, info->format, info->offset, bytes);
    resource_set_parent(resource_add(&device->state, KEY(*out), &view), buffer);
    return VK_SUCCESS;
}

VkResult hook_CreateImage(VkDevice handle, const VkImageCreateInfo *info,
                          const VkAllocationCallbacks *allocator, VkImage *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.CreateImage(handle, info, allocator, out);
    if (result != VK_SUCCESS)
        return result;
    const struct image_create_flags_2 *wide = chain_find(info->pNext, TYPE_IMAGE_CREATE_FLAGS_2);
    uint64_t flags = wide ? wide->flags : info->flags;
    count_unknown_parts("an image", info->pNext, flags & ~(uint64_t)KNOWN_IMAGE_FLAGS);
    const struct image_dimensions dimensions = {
        .extent = info->extent,
        .layers = info->arrayLayers,
        .samples = info->samples,
        .levels = (uint8_t)info->mipLevels,
        .is_3d = info->imageType == VK_IMAGE_TYPE_3D,
        .is_linear = info->tiling != VK_IMAGE_TILING_OPTIMAL,
        .has_slice_barriers = flags & VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT,
        .is_numbered = !(flags & VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT),
    };
    uint64_t bytes = (uint64_t)dimensions.extent.width * dimensions.extent.height *
                     dimensions.extent.depth * dimensions.layers * dimensions.samples *
                     format_texel_size(info->format);
    shadowing_add_image(resource_add(
        &device->state, KEY(*out),
        MODEL(OBJECT_IMAGE, .place = place_for_texels(&device->state.places),
              .is_followed = shadowing_follows_image(info),
              .takes_stores = info->usage & VK_IMAGE_USAGE_STORAGE_BIT,
              .writable_bytes = info->usage & VK_IMAGE_USAGE_STORAGE_BIT ? bytes : 0,
              .is_for_shaders =
                  info->usage & (VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT),
              .details.dimensions = dimensions, .format = info->format,
              .lacked_traits = traits_lacked_by_image(info->samples),
              .takes_several_descriptors = flags & VK_IMAGE_CREATE_SUBSAMPLED_BIT_EXT,
              .aliases_array = flags & IMAGE_CREATE_ALIAS_SINGLE_LAYER,
              .plane_count = flags & VK_IMAGE_CREATE_DISJOINT_BIT ? MOST_PLANES : 0)));
    return VK_SUCCESS;
}

VkResult hook_BindImageMemory(VkDevice handle, VkImage image, VkDeviceMemory memory,
                              VkDeviceSize offset)
{
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.BindImageMemory(handle, image, memory, offset);
    if (result == VK_SUCCESS)
        bind_image(device, image, memory, offset);
    return result;
}

VkResult hook_BindImageMemory2(VkDevice handle, uint32_t count, const VkBindImageMemoryInfo *infos)
{
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.BindImageMemory2(handle, count, infos);
    for (uint32_t i = 0; i < count; i++)
        if (is_bound(infos[i].pNext, result))
            bind_image(device, infos[i].image, infos[i].memory, infos[i].memoryOffset);
    return result;
}

/* A program may ask for the images any number of times. */
static struct resource *add_once(struct state *state, enum object_kind kind, uint64_t handle)
{
    struct resource *known = FIND(state, kind, handle);
    return known ? known
                 : resource_add(state, handle,
                                MODEL(kind, .place = place_for_texels(&state->places),
                                      .lacked_traits = traits_lacked_by_image(1)));
}

VkResult hook_GetSwapchainImagesKHR(VkDevice handle, VkSwapchainKHR swapchain, uint32_t *count,
                                    VkImage *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.GetSwapchainImagesKHR(handle, swapchain, count, out);
    struct resource *owner =
        result >= 0 && out ? add_once(&device->state, OBJECT_SWAPCHAIN, KEY(swapchain)) : NULL;
    for (uint32_t i = 0; owner && i < *count; i++)
        resource_set_parent(add_once(&device->state, OBJECT_IMAGE, KEY(out[i])), owner);
    return result;
}

VkResult hook_CreateImageView(VkDevice handle, const VkImageViewCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkImageView *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.CreateImageView(handle, info, allocator, out);
    if (result != VK_SUCCESS)
        return result;
    struct resource *image = FIND(&device->state, OBJECT_IMAGE, info->image);
    const struct resource view = image_view_model(&device->state, image, info);
    resource_set_parent(resource_add(&device->state, KEY(*out), &view), image);
    return VK_SUCCESS;
}

VkResult hook_CreateSampler(VkDevice handle, const VkSamplerCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkSampler *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.CreateSampler(handle, info, allocator, out);
    if (result != VK_SUCCESS)
        return result;
    const struct resource sampler = sampler_model(&device->state, info);
    resource_add(&device->state, KEY(*out), &sampler);
    return VK_SUCCESS;
}
