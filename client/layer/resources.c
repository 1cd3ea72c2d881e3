#include "resources.h"

#include "chain.h"
#include "formats.h"
#include "hash.h"
#include "names.h"
#include "sets.h"
#include "state/identities.h"
#include "submissions.h"

#include <stdlib.h>
#include <string.h>

#define BIND_MEMORY_STATUS ((VkStructureType)1000545002) /* newer than the oldest headers */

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
        use_point_at(&resource->parent, NULL);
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

static VkResult CreateBuffer(VkDevice handle, const VkBufferCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkBuffer *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.CreateBuffer(handle, info, allocator, out);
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
    buffer->addressable =
        (wide ? wide->usage : info->usage) & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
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
    } *status = chain_find(chain, BIND_MEMORY_STATUS);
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
    if (result == VK_SUCCESS)
        remember(device, KEY(*out), (struct traits){ .kind = OBJECT_IMAGE }, 0);
    return result;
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

static VkResult BindImageMemory2(VkDevice handle, uint32_t count,
                                 const VkBindImageMemoryInfo *infos)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.BindImageMemory2(handle, count, infos);
    for (uint32_t i = 0; i < count; i++)
        if (is_bound(infos[i].pNext, result))
            rest_on(device, FIND(device, OBJECT_IMAGE, infos[i].image),
                    FIND(device, OBJECT_MEMORY, infos[i].memory));
    return result;
}

/* A program may ask for the images any number of times. */
static struct resource *remember_once(struct device *device, uint64_t handle, enum object_kind kind)
{
    struct resource *known = FIND(device, kind, handle);
    return known ? known : remember(device, handle, (struct traits){ .kind = (uint8_t)kind }, 0);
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
    struct traits traits = {
        .kind = OBJECT_IMAGE_VIEW,
        .view_type = (uint8_t)info->viewType,
        .texel_kind = (uint8_t)format_scalar_kind(info->format, info->subresourceRange.aspectMask),
    };
    rest_on(device, remember(device, KEY(*out), traits, 0),
            FIND(device, OBJECT_IMAGE, info->image));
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
