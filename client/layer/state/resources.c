#include "resources.h"

#include "client/layer/core/hash.h"
#include "client/layer/queue/submissions.h"
#include "client/layer/report/unchecked.h"
#include "client/layer/vk/chain.h"
#include "client/layer/vk/formats.h"
#include "identities.h"
#include "names.h"
#include "sets.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PLANES = 4 };

VkObjectType resource_object_type(const struct resource *resource)
{
    static const VkObjectType types[] = {
        [OBJECT_MEMORY] = VK_OBJECT_TYPE_DEVICE_MEMORY,
        [OBJECT_BUFFER] = VK_OBJECT_TYPE_BUFFER,
        [OBJECT_BUFFER_VIEW] = VK_OBJECT_TYPE_BUFFER_VIEW,
        [OBJECT_IMAGE] = VK_OBJECT_TYPE_IMAGE,
        [OBJECT_IMAGE_VIEW] = VK_OBJECT_TYPE_IMAGE_VIEW,
        [OBJECT_SAMPLER] = VK_OBJECT_TYPE_SAMPLER,
        [OBJECT_ACCELERATION_STRUCTURE] = VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR,
        [OBJECT_SWAPCHAIN] = VK_OBJECT_TYPE_SWAPCHAIN_KHR,
    };
    return types[resource->traits.kind];
}

uint64_t resource_identity(struct device *device, struct resource *resource)
{
    if (!resource)
        return 0;
    if (!resource->identity) {
        const char *name = name_of(device, resource_object_type(resource), resource->handle);
        uint64_t likeness =
            name ? hash_bytes(name, strlen(name), resource->traits.kind)
                 : hash_bytes(&resource->size, sizeof(resource->size), resource->traits.kind);
        resource->identity = identity_acquire(&device->identity_pools, likeness);
    }
    return resource->identity ? resource->identity->value : resource->handle;
}

void use_point_at(struct use *use, struct resource *resource)
{
    if (use->resource == resource)
        return;
    if (use->resource)
        LIST_REMOVE(use, link);
    use->resource = resource;
    if (resource)
        LIST_INSERT_HEAD(&resource->users, use, link);
}

/* A resource that finds no memory here stays unknown, and passes every check. */
static struct resource *remember(struct device *device, uint64_t handle, struct traits traits,
                                 uint64_t size)
{
    struct resource *resource = calloc(1, sizeof(*resource));
    if (resource) {
        resource->handle = handle;
        resource->traits = traits;
        resource->size = size;
    }
    return device_keep(device, traits.kind, handle, resource, free);
}

static void rest_on(struct device *device, struct resource *resource, struct resource *parent)
{
    if (!resource)
        return;
    pthread_mutex_lock(&device->state_lock);
    use_point_at(&resource->parent, parent);
    if (resource->addressable)
        ranges_add(device, resource);
    pthread_mutex_unlock(&device->state_lock);
    if (resource->addressable && device->shares_semaphores && device->work.pending > 0)
        submissions_publish_ranges(device);
}

static void mark_dead(struct device *device, struct resource *resource)
{
    resource->dead = true;
    ranges_remove(device, resource);
    if (resource->plane_number)
        mark_dead(device, resource - resource->plane_number);
    for (struct use *use; (use = LIST_FIRST(&resource->users));) {
        use_point_at(use, NULL);
        if (use->set)
            set_lose_resource(use);
        else
            mark_dead(device, (struct resource *)use);
    }
}

static void forget(struct device *device, enum object_kind kind, uint64_t handle)
{
    /* Reports on finished work describe the resources as they were. */
    submissions_poll(device);
    pthread_mutex_lock(&device->state_lock);
    struct resource *resource = TAKE(device, kind, handle);
    if (resource) {
        mark_dead(device, resource);
        for (uint32_t i = 0; i <= resource->plane_count; i++)
            use_point_at(&resource[i].parent, NULL);
        identity_release(resource->identity);
        name_forget_locked(device, resource_object_type(resource), handle);
    }
    pthread_mutex_unlock(&device->state_lock);
    free(resource);
}

#define DESTROY_HOOK(name, type, kind)                                                             \
    static void name(VkDevice handle, type object, const VkAllocationCallbacks *allocator)         \
    {                                                                                              \
        struct device *device = device_of(handle);                                                 \
        forget(device, kind, KEY(object));                                                         \
        device->next.name(handle, object, allocator);                                              \
    }

DESTROY_HOOK(FreeMemory, VkDeviceMemory, OBJECT_MEMORY)
DESTROY_HOOK(DestroyBuffer, VkBuffer, OBJECT_BUFFER)
DESTROY_HOOK(DestroyBufferView, VkBufferView, OBJECT_BUFFER_VIEW)
DESTROY_HOOK(DestroyImage, VkImage, OBJECT_IMAGE)
DESTROY_HOOK(DestroyImageView, VkImageView, OBJECT_IMAGE_VIEW)
DESTROY_HOOK(DestroySampler, VkSampler, OBJECT_SAMPLER)
DESTROY_HOOK(DestroyAccelerationStructureKHR, VkAccelerationStructureKHR,
             OBJECT_ACCELERATION_STRUCTURE)

static VkResult AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo *info,
                               const VkAllocationCallbacks *allocator, VkDeviceMemory *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.AllocateMemory(handle, info, allocator, out);
    if (result == VK_SUCCESS)
        remember(device, KEY(*out), (struct traits){ .kind = OBJECT_MEMORY }, 0);
    return result;
}

/* Without the feature that flag means nothing, and the program's memory will not allow it. */
static bool strip_address_usage(struct device *device, struct spvd_arena *arena,
                                VkBufferCreateInfo *info)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO;
    const VkBufferUsageFlags address = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    const VkBufferUsageFlags2CreateInfo *given = chain_find(info->pNext, type);
    uint64_t usage = given ? given->usage : info->usage;
    if (!device->lends_addresses || !(usage & address))
        return true;
    /* A buffer has to have some usage. */
    usage = usage == address ? VK_BUFFER_USAGE_TRANSFER_SRC_BIT : usage & ~(uint64_t)address;
    VkBufferUsageFlags2CreateInfo *wide = chain_edit(arena, &info->pNext, type, sizeof(*wide));
    if (wide)
        wide->usage = usage;
    else
        info->usage = (VkBufferUsageFlags)usage;
    return wide || !given;
}

static void GetDeviceBufferMemoryRequirements(VkDevice handle,
                                              const VkDeviceBufferMemoryRequirements *given,
                                              VkMemoryRequirements2 *out)
{
    struct device *device = device_of(handle);
    struct spvd_arena arena = CALL_ARENA;
    VkBufferCreateInfo buffer = *given->pCreateInfo;
    VkDeviceBufferMemoryRequirements info = *given;
    if (strip_address_usage(device, &arena, &buffer))
        info.pCreateInfo = &buffer;
    device->next.GetDeviceBufferMemoryRequirements(handle, &info, out);
    spvd_arena_free(&arena);
}

static VkResult CreateBuffer(VkDevice handle, const VkBufferCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkBuffer *out)
{
    struct device *device = device_of(handle);
    struct spvd_arena arena = CALL_ARENA;
    VkBufferCreateInfo stripped = *info;
    count_unknown_parts("a buffer", info->pNext, info->flags & ~KNOWN_BUFFER_FLAGS);
    VkResult result = strip_address_usage(device, &arena, &stripped)
                          ? device->next.CreateBuffer(handle, &stripped, allocator, out)
                          : VK_ERROR_OUT_OF_HOST_MEMORY;
    spvd_arena_free(&arena);
    if (result != VK_SUCCESS)
        return result;
    struct resource *buffer =
        remember(device, KEY(*out), (struct traits){ .kind = OBJECT_BUFFER }, info->size);
    if (!buffer) { /* its addresses would be reported as wild */
        device->next.DestroyBuffer(handle, *out, allocator);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    const VkBufferUsageFlags2CreateInfo *wide =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO);
    buffer->addressable = !device->lends_addresses && (wide ? wide->usage : info->usage) &
                                                          VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    if (info->flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT)
        rest_on(device, buffer, NULL);
    return VK_SUCCESS;
}

static VkResult BindBufferMemory(VkDevice handle, VkBuffer buffer, VkDeviceMemory memory,
                                 VkDeviceSize offset)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.BindBufferMemory(handle, buffer, memory, offset);
    if (result == VK_SUCCESS)
        rest_on(device, FIND(device, OBJECT_BUFFER, buffer), FIND(device, OBJECT_MEMORY, memory));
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

static VkResult BindBufferMemory2(VkDevice handle, uint32_t count,
                                  const VkBindBufferMemoryInfo *infos)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.BindBufferMemory2(handle, count, infos);
    for (uint32_t i = 0; i < count; i++)
        if (is_bound(infos[i].pNext, result))
            rest_on(device, FIND(device, OBJECT_BUFFER, infos[i].buffer),
                    FIND(device, OBJECT_MEMORY, infos[i].memory));
    return result;
}

static VkResult CreateBufferView(VkDevice handle, const VkBufferViewCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkBufferView *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.CreateBufferView(handle, info, allocator, out);
    struct resource *buffer = FIND(device, OBJECT_BUFFER, info->buffer);
    if (result != VK_SUCCESS || !buffer)
        return result;
    count_unknown_parts("a buffer view", info->pNext, info->flags);
    uint64_t bytes = info->range == VK_WHOLE_SIZE ? buffer->size - info->offset : info->range;
    uint32_t texel_size = format_texel_size(info->format);
    struct traits traits = {
        .kind = OBJECT_BUFFER_VIEW,
        .texel_kind = (uint8_t)format_scalar_kind(info->format, 0),
    };
    rest_on(device, remember(device, KEY(*out), traits, texel_size ? bytes / texel_size : 0),
            buffer);
    return VK_SUCCESS;
}

static VkResult CreateImage(VkDevice handle, const VkImageCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkImage *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.CreateImage(handle, info, allocator, out);
    if (result != VK_SUCCESS)
        return result;
    const struct image_create_flags_2 *wide = chain_find(info->pNext, TYPE_IMAGE_CREATE_FLAGS_2);
    uint64_t flags = wide ? wide->flags : info->flags;
    count_unknown_parts("an image", info->pNext, flags & ~(uint64_t)KNOWN_IMAGE_FLAGS);
    uint8_t plane_count = flags & VK_IMAGE_CREATE_DISJOINT_BIT ? MOST_PLANES : 0;
    struct resource *image = calloc(1 + plane_count, sizeof(*image));
    if (image) {
        image->handle = KEY(*out);
        image->plane_count = plane_count;
        image->traits = (struct traits){
            .kind = OBJECT_IMAGE,
            .sample_count = (uint8_t)info->samples,
            .aliases_array = flags & IMAGE_CREATE_ALIAS_SINGLE_LAYER,
        };
    }
    device_keep(device, OBJECT_IMAGE, KEY(*out), image, free);
    return VK_SUCCESS;
}

static VkResult BindImageMemory(VkDevice handle, VkImage image, VkDeviceMemory memory,
                                VkDeviceSize offset)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.BindImageMemory(handle, image, memory, offset);
    if (result == VK_SUCCESS)
        rest_on(device, FIND(device, OBJECT_IMAGE, image), FIND(device, OBJECT_MEMORY, memory));
    return result;
}

/* What the next memory that is bound to an image belongs to. */
static struct resource *next_plane(struct resource *image)
{
    for (uint8_t i = 1; image && i <= image->plane_count; i++) {
        if (!image[i].plane_number) {
            image[i].plane_number = i;
            return &image[i];
        }
    }
    return image;
}

static VkResult BindImageMemory2(VkDevice handle, uint32_t count,
                                 const VkBindImageMemoryInfo *infos)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.BindImageMemory2(handle, count, infos);
    for (uint32_t i = 0; i < count; i++)
        if (is_bound(infos[i].pNext, result))
            rest_on(device, next_plane(FIND(device, OBJECT_IMAGE, infos[i].image)),
                    FIND(device, OBJECT_MEMORY, infos[i].memory));
    return result;
}

/* A program may ask for the images any number of times. */
static struct resource *remember_once(struct device *device, uint64_t handle, enum object_kind kind)
{
    struct resource *known = FIND(device, kind, handle);
    return known ? known
                 : remember(device, handle,
                            (struct traits){ .kind = (uint8_t)kind, .sample_count = 1 }, 0);
}

static VkResult GetSwapchainImagesKHR(VkDevice handle, VkSwapchainKHR swapchain, uint32_t *count,
                                      VkImage *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.GetSwapchainImagesKHR(handle, swapchain, count, out);
    struct resource *owner =
        result >= 0 && out ? remember_once(device, KEY(swapchain), OBJECT_SWAPCHAIN) : NULL;
    for (uint32_t i = 0; owner && i < *count; i++)
        rest_on(device, remember_once(device, KEY(out[i]), OBJECT_IMAGE), owner);
    return result;
}

/* Its images have no destruction of their own, and their handles will be used again. */
static void DestroySwapchainKHR(VkDevice handle, VkSwapchainKHR swapchain,
                                const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    const struct resource *owner = FIND(device, OBJECT_SWAPCHAIN, swapchain);
    while (owner && !LIST_EMPTY(&owner->users))
        forget(device, OBJECT_IMAGE, ((struct resource *)LIST_FIRST(&owner->users))->handle);
    forget(device, OBJECT_SWAPCHAIN, KEY(swapchain));
    device->next.DestroySwapchainKHR(handle, swapchain, allocator);
}

static VkResult CreateImageView(VkDevice handle, const VkImageViewCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkImageView *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.CreateImageView(handle, info, allocator, out);
    if (result != VK_SUCCESS)
        return result;
    count_unknown_parts("an image view", info->pNext, info->flags & ~KNOWN_IMAGE_VIEW_FLAGS);
    struct resource *image = FIND(device, OBJECT_IMAGE, info->image);
    struct traits traits = image ? image->traits : (struct traits){ 0 };
    traits.kind = OBJECT_IMAGE_VIEW;
    traits.view_type = (uint8_t)info->viewType;
    traits.texel_kind =
        (uint8_t)format_scalar_kind(info->format, info->subresourceRange.aspectMask);
    /* The view may as well take the image's only remaining layer. */
    traits.aliases_array &= info->subresourceRange.layerCount == 1 ||
                            info->subresourceRange.layerCount == VK_REMAINING_ARRAY_LAYERS;
    rest_on(device, remember(device, KEY(*out), traits, 0), image);
    return VK_SUCCESS;
}

static VkResult CreateSampler(VkDevice handle, const VkSamplerCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkSampler *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.CreateSampler(handle, info, allocator, out);
    if (result == VK_SUCCESS)
        remember(device, KEY(*out), (struct traits){ .kind = OBJECT_SAMPLER }, 0);
    return result;
}

static VkResult CreateAccelerationStructureKHR(VkDevice handle,
                                               const VkAccelerationStructureCreateInfoKHR *info,
                                               const VkAllocationCallbacks *allocator,
                                               VkAccelerationStructureKHR *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.CreateAccelerationStructureKHR(handle, info, allocator, out);
    struct traits traits = { .kind = OBJECT_ACCELERATION_STRUCTURE };
    if (result == VK_SUCCESS)
        rest_on(device, remember(device, KEY(*out), traits, 0),
                FIND(device, OBJECT_BUFFER, info->buffer));
    return result;
}

const struct hook resource_hooks[] = {
    HOOK(AllocateMemory),
    HOOK(FreeMemory),
    HOOK(GetDeviceBufferMemoryRequirements),
    HOOK(CreateBuffer),
    HOOK(DestroyBuffer),
    HOOK(BindBufferMemory),
    HOOK(BindBufferMemory2),
    HOOK(CreateBufferView),
    HOOK(DestroyBufferView),
    HOOK(CreateImage),
    HOOK(DestroyImage),
    HOOK(BindImageMemory),
    HOOK(BindImageMemory2),
    HOOK(GetSwapchainImagesKHR),
    HOOK(DestroySwapchainKHR),
    HOOK(CreateImageView),
    HOOK(DestroyImageView),
    HOOK(CreateSampler),
    HOOK(DestroySampler),
    HOOK(CreateAccelerationStructureKHR),
    HOOK(DestroyAccelerationStructureKHR),
    { 0 },
};
