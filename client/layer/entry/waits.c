/* The commands by which the host learns that work has finished, or lets it start. */
#include "client/layer/queue/submissions.h"

static VkResult QueueWaitIdle(VkQueue handle)
{
    struct device *device = device_of(handle);
    return submissions_observe(device, device->next.QueueWaitIdle(handle));
}

static VkResult DeviceWaitIdle(VkDevice handle)
{
    struct device *device = device_of(handle);
    return submissions_observe(device, device->next.DeviceWaitIdle(handle));
}

static VkResult QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR *info)
{
    struct device *device = device_of(handle);
    return submissions_observe(device, device->next.QueuePresentKHR(handle, info));
}

static VkResult AcquireNextImageKHR(VkDevice handle, VkSwapchainKHR swapchain, uint64_t timeout,
                                    VkSemaphore semaphore, VkFence fence, uint32_t *index)
{
    struct device *device = device_of(handle);
    return submissions_observe(device, device->next.AcquireNextImageKHR(handle, swapchain, timeout,
                                                                        semaphore, fence, index));
}

static VkResult WaitForFences(VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 all,
                              uint64_t timeout)
{
    struct device *device = device_of(handle);
    return submissions_observe(device,
                               device->next.WaitForFences(handle, count, fences, all, timeout));
}

static VkResult GetFenceStatus(VkDevice handle, VkFence fence)
{
    struct device *device = device_of(handle);
    return submissions_observe(device, device->next.GetFenceStatus(handle, fence));
}

static VkResult WaitSemaphores(VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
    struct device *device = device_of(handle);
    return submissions_observe(device, device->next.WaitSemaphores(handle, info, timeout));
}

static VkResult GetSemaphoreCounterValue(VkDevice handle, VkSemaphore semaphore, uint64_t *value)
{
    struct device *device = device_of(handle);
    return submissions_observe(device,
                               device->next.GetSemaphoreCounterValue(handle, semaphore, value));
}

static VkResult GetEventStatus(VkDevice handle, VkEvent event)
{
    struct device *device = device_of(handle);
    return submissions_observe(device, device->next.GetEventStatus(handle, event));
}

static VkResult GetQueryPoolResults(VkDevice handle, VkQueryPool pool, uint32_t first,
                                    uint32_t count, size_t size, void *data, VkDeviceSize stride,
                                    VkQueryResultFlags flags)
{
    struct device *device = device_of(handle);
    return submissions_observe(device, device->next.GetQueryPoolResults(handle, pool, first, count,
                                                                        size, data, stride, flags));
}

static VkResult SignalSemaphore(VkDevice handle, const VkSemaphoreSignalInfo *info)
{
    struct device *device = device_of(handle);
    submissions_publish_ranges(device);
    return submissions_observe(device, device->next.SignalSemaphore(handle, info));
}

static VkResult SetEvent(VkDevice handle, VkEvent event)
{
    struct device *device = device_of(handle);
    submissions_publish_ranges(device);
    return submissions_observe(device, device->next.SetEvent(handle, event));
}

static VkResult QueueBindSparse(VkQueue handle, uint32_t count, const VkBindSparseInfo *infos,
                                VkFence fence)
{
    struct device *device = device_of(handle);
    submissions_publish_ranges(device);
    return submissions_observe(device, device->next.QueueBindSparse(handle, count, infos, fence));
}

const struct hook wait_hooks[] = {
    HOOK(QueueWaitIdle),   HOOK(DeviceWaitIdle),
    HOOK(QueuePresentKHR), HOOK(AcquireNextImageKHR),
    HOOK(WaitForFences),   HOOK(GetFenceStatus),
    HOOK(WaitSemaphores),  HOOK(GetSemaphoreCounterValue),
    HOOK(GetEventStatus),  HOOK(GetQueryPoolResults),
    HOOK(SignalSemaphore), HOOK(SetEvent),
    HOOK(QueueBindSparse), { 0 },
};
