/* What the layer keeps of any Vulkan object. It is the first member of each kind's struct. */
#ifndef SPVD_LAYER_CORE_OBJECT_H
#define SPVD_LAYER_CORE_OBJECT_H

#include "client/layer/vk/api.h"
#include "stacks.h"
#include "table.h"

/* Each comes before the pool that it is allocated from, which is the order of a device's end. */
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
    OBJECT_SET,
    OBJECT_SET_POOL,
    OBJECT_TEMPLATE,
    OBJECT_PIPELINE_LAYOUT,
    OBJECT_COMMANDS_LAYOUT, /* only those whose tokens write the root's push data */
    OBJECT_RENDER_PASS,
    OBJECT_FRAMEBUFFER,
    OBJECT_SEMAPHORE,
    OBJECT_FENCE,
    OBJECT_QUERY_POOL, /* only those that count compute invocations */
    OBJECT_MODULE,
    OBJECT_PIPELINE,
    OBJECT_SHADER,
    OBJECT_COMMAND_BUFFER,
    OBJECT_COMMAND_POOL,
    OBJECT_QUEUE,
    OBJECT_KINDS,
};

enum { NAME_SIZE = 128 };

struct object {
    uint64_t handle;
    char *name;                      /* from the program, or NULL */
    void (*finish)(void *object);    /* undoes all but its allocation; may be NULL */
    struct destruction *destruction; /* that waits for its pins: see pins.h */
    struct lifetime lifetime;        /* of a resource, under --stacks */
    uint32_t pins;
    atomic_uint references;
    enum object_kind kind;
};

/* Zeroed, with one reference. NULL if memory ran out. */
void *object_new(enum object_kind kind, size_t size, void (*finish)(void *object));
/* Both take NULL. */
void *object_retain(void *object);
void object_release(void *object);

/* VK_OBJECT_TYPE_UNKNOWN for a kind that no report names. */
VkObjectType object_type(enum object_kind kind);

#endif
