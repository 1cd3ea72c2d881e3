/* The making and sharing of semaphores and fences, for `hazard`. */
#include "client/layer/vk/chain.h"
#include "handles.h"

static struct semaphore *add(struct device *device, enum object_kind kind, uint64_t handle,
                             bool is_shared)
{
    struct semaphore *semaphore = object_new(kind, sizeof(*semaphore), NULL);
    if (semaphore) {
        semaphore->is_shared = is_shared;
        TAILQ_INIT(&semaphore->unseen);
    }
    return state_add(&device->state, semaphore, handle);
}

VkResult hook_CreateSemaphore(VkDevice handle, const VkSemaphoreCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkSemaphore *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.CreateSemaphore(handle, info, allocator, out);
    if (result != VK_SUCCESS || !device->work.hazards)
        return result;
    const VkExportSemaphoreCreateInfo *shared =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO);
    const VkSemaphoreTypeCreateInfo *type =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    struct semaphore *semaphore =
        add(device, OBJECT_SEMAPHORE, KEY(*out), shared && shared->handleTypes);
    if (semaphore && type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE) {
        semaphore->is_timeline = true;
        semaphore->signalled = type->initialValue;
    }
    return VK_SUCCESS;
}

VkResult hook_CreateFence(VkDevice handle, const VkFenceCreateInfo *info,
                          const VkAllocationCallbacks *allocator, VkFence *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->gpu.next.CreateFence(handle, info, allocator, out);
    const VkExportFenceCreateInfo *shared =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_EXPORT_FENCE_CREATE_INFO);
    if (result == VK_SUCCESS && device->work.hazards)
        add(device, OBJECT_FENCE, KEY(*out), shared && shared->handleTypes);
    return result;
}

static void share(struct semaphore *semaphore)
{
    if (semaphore)
        semaphore->is_shared = true;
}

VkResult hook_ImportSemaphoreFdKHR(VkDevice handle, const VkImportSemaphoreFdInfoKHR *info)
{
    struct device *device = device_of(handle);
    share(FIND(&device->state, OBJECT_SEMAPHORE, info->semaphore));
    return device->gpu.next.ImportSemaphoreFdKHR(handle, info);
}

VkResult hook_ImportFenceFdKHR(VkDevice handle, const VkImportFenceFdInfoKHR *info)
{
    struct device *device = device_of(handle);
    share(FIND(&device->state, OBJECT_FENCE, info->fence));
    return device->gpu.next.ImportFenceFdKHR(handle, info);
}
