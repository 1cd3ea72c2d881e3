/* Everything that the layer keeps for a VkInstance and for a VkDevice.
 *
 * Locks nest in this order: a queue's submit_lock, the work's, the state's, and then those of the
 * coverage, the recordings, the shadows, a heap or the reporter. The watcher's, a recipe's and the
 * provers' come before the work's, a reliance log's after the state's, and the summary's last. */
#ifndef SPVD_LAYER_ENTRY_HANDLES_H
#define SPVD_LAYER_ENTRY_HANDLES_H

#include "client/layer/queue/range_tables.h"
#include "client/layer/queue/work.h"
#include "client/layer/record/commands.h"
#include "hooks.h"

struct instance {
    VkInstance handle;
    uint32_t api_version;
    PFN_vkGetInstanceProcAddr get_proc_addr;
    PFN_GetPhysicalDeviceProcAddr get_physical_proc_addr;
    struct instance_commands next;
    PFN_vkGetPhysicalDeviceToolProperties list_tools; /* in any version of Vulkan; or NULL */
    struct messengers messengers;
    atomic_bool is_ending;
};

struct device {
    struct instance *instance; /* NULL once that has been destroyed */
    PFN_vkGetDeviceProcAddr get_proc_addr;
    struct gpu gpu;
    struct state state;
    struct instrumenter instrumenter;
    struct recorder recorder;
    struct coverage coverage;
    struct work work;
};

extern struct table instances, devices; /* by dispatch key */

/* An instance and its physical devices start with one pointer, as do a device and its children. */
static inline uint64_t dispatch_key(const void *dispatchable)
{
    return (uintptr_t) * (void *const *)dispatchable;
}

static inline struct instance *instance_of(const void *dispatchable)
{
    return table_find(&instances, dispatch_key(dispatchable));
}

static inline struct device *device_of(const void *dispatchable)
{
    return table_find(&devices, dispatch_key(dispatchable));
}

#endif
