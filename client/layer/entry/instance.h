#ifndef SPVD_LAYER_ENTRY_INSTANCE_H
#define SPVD_LAYER_ENTRY_INSTANCE_H

#include "client/layer/core/table.h"
#include "client/layer/report/messengers.h"
#include "dispatch.h"

#include <sys/queue.h>

struct instance {
    VkInstance handle;
    uint32_t api_version;
    _Atomic bool is_ending;
    PFN_vkGetInstanceProcAddr get_proc_addr;
    PFN_GetPhysicalDeviceProcAddr get_physical_proc_addr;
    struct instance_commands next;
    struct messengers messengers;
};

/* An instance and its physical devices start with one pointer, as do a device and its children. */
static inline uint64_t dispatch_key(const void *dispatchable)
{
    return (uintptr_t) * (void *const *)dispatchable;
}

struct instance *instance_of(const void *dispatchable);

#endif
