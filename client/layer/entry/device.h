/* Everything that the layer keeps for one VkDevice.
 *
 * Locks nest in this order: work.lock, state_lock, then a heap's or the reporter's. */
#ifndef SPVD_LAYER_ENTRY_DEVICE_H
#define SPVD_LAYER_ENTRY_DEVICE_H

#include "client/layer/checks/coverage/coverage.h"
#include "client/layer/core/heap.h"
#include "client/layer/queue/outputs.h"
#include "client/layer/queue/watcher.h"
#include "client/layer/state/ranges.h"
#include "instance.h"

enum object_kind {
    OBJECT_MEMORY,
    OBJECT_BUFFER,
    OBJECT_BUFFER_VIEW,
    OBJECT_IMAGE,
    OBJECT_IMAGE_VIEW,
    OBJECT_SAMPLER,
    OBJECT_ACCELERATION_STRUCTURE,
    OBJECT_SWAPCHAIN,
    OBJECT_SET_LAYOUT,
    OBJECT_SET_POOL,
    OBJECT_SET,
    OBJECT_TEMPLATE,
    OBJECT_PIPELINE_LAYOUT,
    OBJECT_MODULE,
    OBJECT_PIPELINE,
    OBJECT_SHADER,
    OBJECT_COMMAND_POOL,
    OBJECT_QUEUE,
    OBJECT_KINDS,
};

enum { MAX_QUEUE_FAMILIES = 32 };

/* Of the kinds of descriptor that a layout may have only so many of. */
struct descriptor_counts {
    uint64_t storage_buffers, dynamic_storage_buffers, dynamic_buffers, resources;
};

/* What has been submitted and not yet read. */
struct work {
    pthread_mutex_t lock;
    _Atomic(struct queue *) queues; /* only ever added to */
    atomic_uint pending;            /* submissions */
    uint64_t serial;                /* of the latest */
    struct outputs outputs;
    SLIST_HEAD(, recording) spare_recordings;
    /* Old tables of ranges. Each list moves on when the work up to tables_serial has finished. */
    struct block *replaced_tables, *tables_in_use, *tables_in_caches;
    uint64_t tables_serial;
    atomic_bool has_unsaved_coverage;
    struct watch watch;
};

struct device {
    VkDevice handle;
    struct instance *instance;
    PFN_vkGetDeviceProcAddr get_proc_addr;
    PFN_vkSetDeviceLoaderData set_loader_data;
    struct device_commands next;

    VkPhysicalDeviceLimits limits;
    VkPhysicalDeviceMemoryProperties memory;
    /* For the sets that are not updated after binding, and for all. */
    struct descriptor_counts descriptor_limits, after_bind_limits;
    bool lends_addresses; /* bufferDeviceAddress is on for the layer's sake alone */
    bool has_data_graphs;
    uint32_t families[MAX_QUEUE_FAMILIES];
    uint32_t family_count;
    uint64_t features;        /* enum spvd_feature */
    uint32_t robustness;      /* enum spvd_robustness */
    atomic_bool reads_ranges; /* a shader checks addresses */
    /* Why no shader of this device is instrumented, or NULL. */
    _Atomic(const char *) unchecked_reason;

    struct table objects[OBJECT_KINDS];
    struct table interfaces;     /* by content */
    struct table disabled_roots; /* blocks, likewise */

    struct heap inputs, outputs;
    struct block *scratch;
    struct coverage coverage;
    uint32_t loop_budget;
    bool shares_semaphores; /* so work can start without a call that the layer sees */
    VkPushConstantRange merged_range;
    VkPipelineLayout push_root_layout;
    VkDescriptorSetLayout root_set_layout, empty_set_layout;

    /* Guards names, ranges, descriptor sets and the links between resources. */
    pthread_mutex_t state_lock;
    struct table names;
    struct ranges ranges;
    struct table identity_pools;
    uint64_t set_serial;

    struct work work;
};

/* Of a device, a queue or a command buffer. */
struct device *device_of(const void *dispatchable);
void devices_each(void (*visit)(void *device));

#define FIND(device, kind, handle) table_find(&(device)->objects[kind], KEY(handle))
#define TAKE(device, kind, handle) table_take(&(device)->objects[kind], KEY(handle))

/* Files an object that may be NULL under its handle. If it is not kept, because memory ran out or
 * the handle is already known, it goes to destroy. Returns what the handle maps to. */
void *device_keep(struct device *device, enum object_kind kind, uint64_t handle, void *object,
                  void (*destroy)(void *object));

/* Adds what instrumented code needs to info, and notes the outcome in device. Returns why the
 * device cannot be checked, or NULL. */
struct spvd_arena;
const char *enable_features(struct device *device, VkPhysicalDevice physical, uint32_t api_version,
                            struct spvd_arena *arena, VkDeviceCreateInfo *info);

#endif
