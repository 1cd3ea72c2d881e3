/* The commands by which the host learns that work has finished, or lets it start. */
#include "client/layer/queue/ordering.h"
#include "handles.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WAITS(name, parameters, arguments, condition, learn)                                       \
    VkResult hook_##name parameters                                                                \
    {                                                                                              \
        struct device *device = device_of(p0);                                                     \
        struct work *work = &device->work;                                                         \
        const VkResult result = work_observe(work, device->gpu.next.name arguments);               \
        if (work->hazards && (condition))                                                          \
            learn;                                                                                 \
        return result;                                                                             \
    }

#define STARTS_WORK(name, parameters, arguments, tell)                                             \
    VkResult hook_##name parameters                                                                \
    {                                                                                              \
        struct device *device = device_of(p0);                                                     \
        struct work *work = &device->work;                                                         \
        work_publish_ranges(work);                                                                 \
        if (work->hazards)                                                                         \
            tell;                                                                                  \
        return work_observe(work, device->gpu.next.name arguments);                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* A wait for any one of several is taken for a wait for all. */
static void see_semaphores(struct work *work, const VkSemaphoreWaitInfo *info)
{
    for (uint32_t i = 0; i < info->semaphoreCount; i++)
        ordering_host_sees(work, info->pSemaphores[i], info->pValues[i]);
}

static void see_idle(struct device *device, VkQueue handle)
{
    struct queue *queue = FIND(&device->state, OBJECT_QUEUE, (uintptr_t)handle);
    if (queue)
        ordering_host_sees_idle(queue);
}

VkResult hook_QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR *info)
{
    struct device *device = device_of(handle);
    struct queue *queue = FIND(&device->state, OBJECT_QUEUE, (uintptr_t)handle);
    if (queue)
        queue->may_wait = true;
    const VkResult result =
        work_observe(&device->work, device->gpu.next.QueuePresentKHR(handle, info));
    if (device->work.hazards)
        ordering_presents(&device->work, info);
    return result;
}

#define SUCCEEDS(learn, ...) WAITS(__VA_ARGS__, result == VK_SUCCESS, learn)
#define HAS_IMAGE (result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR)
#define ACQUIRES(...) WAITS(__VA_ARGS__, HAS_IMAGE, ordering_acquires(work, p1, *p5, p3, p4))
#define ACQUIRES_2(...)                                                                            \
    WAITS(__VA_ARGS__, HAS_IMAGE,                                                                  \
          ordering_acquires(work, p1->swapchain, *p2, p1->semaphore, p1->fence))
#define SEES_EVENT(...)                                                                            \
    WAITS(__VA_ARGS__, result == VK_EVENT_SET, ordering_host_sees_any(work, true))
#define SEES_ALL(...) SUCCEEDS(ordering_host_sees_any(work, true), __VA_ARGS__)
#define SEES_PRESENT(...) SUCCEEDS(ordering_host_sees_any(work, false), __VA_ARGS__)
#define SEES_RESULTS(...)                                                                          \
    SUCCEEDS(ordering_host_sees_any(work, p7 &VK_QUERY_RESULT_WAIT_BIT), __VA_ARGS__)
#define SEES_IDLE(...) SUCCEEDS(see_idle(device, p0), __VA_ARGS__)
#define SEES_FENCE(...) SUCCEEDS(ordering_host_sees_fences(work, &p1, 1), __VA_ARGS__)
#define SEES_FENCES(...) SUCCEEDS(ordering_host_sees_fences(work, p2, p1), __VA_ARGS__)
#define SEES_VALUE(...) SUCCEEDS(ordering_host_sees(work, p1, *p2), __VA_ARGS__)
#define SEES_VALUES(...) SUCCEEDS(see_semaphores(work, p1), __VA_ARGS__)
#define SETS(...) STARTS_WORK(__VA_ARGS__, ordering_host_sets(work, p1))
#define SIGNALS(...) STARTS_WORK(__VA_ARGS__, ordering_host_signals(work, p1->semaphore, p1->value))

/* clang-format off */
SIGNATURE_AcquireNextImageKHR(ACQUIRES)
SIGNATURE_AcquireNextImage2KHR(ACQUIRES_2)
SIGNATURE_DeviceWaitIdle(SEES_ALL)
SIGNATURE_GetEventStatus(SEES_EVENT)
SIGNATURE_GetFenceStatus(SEES_FENCE)
SIGNATURE_GetQueryPoolResults(SEES_RESULTS)
SIGNATURE_GetSemaphoreCounterValue(SEES_VALUE)
SIGNATURE_QueueWaitIdle(SEES_IDLE)
SIGNATURE_ResetFences(SEES_FENCES)
SIGNATURE_WaitForFences(SEES_FENCES)
SIGNATURE_WaitForPresentKHR(SEES_PRESENT)
SIGNATURE_WaitForPresent2KHR(SEES_PRESENT)
SIGNATURE_WaitSemaphores(SEES_VALUES)

SIGNATURE_SetEvent(SETS)
SIGNATURE_SignalSemaphore(SIGNALS)
