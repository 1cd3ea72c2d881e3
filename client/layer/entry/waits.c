/* The commands by which the host learns that work has finished, or lets it start. */
#include "handles.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WAITS(name, parameters, arguments)                                                         \
    VkResult hook_##name parameters                                                                \
    {                                                                                              \
        struct device *device = device_of(p0);                                                     \
        return work_observe(&device->work, device->gpu.next.name arguments);                       \
    }

#define STARTS_WORK(name, parameters, arguments)                                                   \
    VkResult hook_##name parameters                                                                \
    {                                                                                              \
        struct device *device = device_of(p0);                                                     \
        work_publish_ranges(&device->work);                                                        \
        return work_observe(&device->work, device->gpu.next.name arguments);                       \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
SIGNATURE_AcquireNextImageKHR(WAITS)
SIGNATURE_DeviceWaitIdle(WAITS)
SIGNATURE_GetEventStatus(WAITS)
SIGNATURE_GetFenceStatus(WAITS)
SIGNATURE_GetQueryPoolResults(WAITS)
SIGNATURE_GetSemaphoreCounterValue(WAITS)
SIGNATURE_QueuePresentKHR(WAITS)
SIGNATURE_QueueWaitIdle(WAITS)
SIGNATURE_WaitForFences(WAITS)
SIGNATURE_WaitSemaphores(WAITS)

SIGNATURE_QueueBindSparse(STARTS_WORK)
SIGNATURE_SetEvent(STARTS_WORK)
SIGNATURE_SignalSemaphore(STARTS_WORK)
