#include "sets.h"

#include "client/layer/queue/submissions.h"
#include "client/layer/vk/chain.h"
#include "common/macros.h"
#include "names.h"

#include <stdlib.h>

struct set_pool {
    LIST_HEAD(, set) sets;
    bool host_only;
};

struct descriptor *set_descriptor(struct set *set, uint32_t binding, uint32_t index)
{
    if (spvd_set_read(set->states, binding, index) == SPVD_STATE_OUT_OF_RANGE)
        return NULL;
    return &set->descriptors[set->interface->extras[interface_find(set->interface, binding)].first +
                             index];
}

void set_lose_resource(const struct use *use)
{
    const struct set *set = use->set;
    const struct set_interface *interface = set->interface;
    size_t at =
        (size_t)((const char *)use - (const char *)set->descriptors) / sizeof(struct descriptor);
    uint32_t position = interface->binding_count - 1;
    while (interface->extras[position].first > at)
        position--;
    spvd_set_write(set->states, interface->bindings[position].binding,
                   (uint32_t)at - interface->extras[position].first, SPVD_STATE_DESTROYED);
}

void set_free(void *set)
{
    spvd_set_destroy(((struct set *)set)->states);
    free(set);
}

static uint32_t count_descriptors(const struct set_interface *interface, uint32_t variable_count)
{
    uint32_t last = interface->binding_count - 1;
    uint32_t entries = spvd_binding_entries(&interface->bindings[last]);
    if (interface->bindings[last].flags & SPVD_BINDING_VARIABLE_COUNT)
        entries = MIN(entries, MAX(variable_count, 1));
    return interface->extras[last].first + entries;
}

static struct set *new_set(struct device *device, const struct set_interface *interface,
                           uint32_t variable_count, bool host_only)
{
    struct spvd_set *states = interface_create_states(interface, variable_count);
    uint32_t count = count_descriptors(interface, variable_count);
    uint64_t size = sizeof(struct set) + (uint64_t)count * sizeof(struct descriptor);
    struct set *set = states && size == (size_t)size ? calloc(1, (size_t)size) : NULL;
    if (!set) {
        spvd_set_destroy(states);
        return NULL;
    }
    set->interface = interface;
    set->states = states;
    set->descriptor_count = count;
    set->block = host_only ? NULL : heap_alloc(&device->inputs, spvd_set_size(states));
    if (set->block)
        spvd_set_attach(states, set->block->bytes);
    return set;
}

static void discard_set(struct device *device, struct set *set)
{
    for (uint32_t i = 0; i < set->descriptor_count; i++) {
        use_point_at(&set->descriptors[i].resource, NULL);
        use_point_at(&set->descriptors[i].sampler, NULL);
    }
    heap_free(&device->inputs, set->block);
    set_free(set);
}

static void forget_set(struct device *device, VkDescriptorSet handle)
{
    struct set *set = TAKE(device, OBJECT_SET, handle);
    name_forget_locked(device, VK_OBJECT_TYPE_DESCRIPTOR_SET, KEY(handle));
    if (set) {
        LIST_REMOVE(set, link);
        discard_set(device, set);
    }
}

static void forget_sets_of(struct device *device, struct set_pool *pool)
{
    submissions_poll(device);
    pthread_mutex_lock(&device->state_lock);
    while (pool && !LIST_EMPTY(&pool->sets))
        forget_set(device, LIST_FIRST(&pool->sets)->handle);
    pthread_mutex_unlock(&device->state_lock);
}

static void use_immutable_samplers(struct set *set, const struct set_layout *layout)
{
    for (size_t i = 0; i < layout->sampler_count; i++) {
        const struct resource *stand_in = &layout->samplers[i].stand_in;
        if (layout->samplers[i].at >= set->descriptor_count ||
            !(stand_in->dead || stand_in->parent.resource))
            continue;
        struct use *use = &set->descriptors[layout->samplers[i].at].sampler;
        use->set = set;
        use_point_at(use, stand_in->parent.resource);
        if (stand_in->dead)
            set_lose_resource(use);
    }
}

/* A set that finds no memory here stays unknown, and passes every check. */
static void remember_set(struct device *device, struct set_pool *pool, VkDescriptorSet handle,
                         const struct set_layout *layout, uint32_t variable_count)
{
    if (!layout || layout->interface->binding_count == 0 || FIND(device, OBJECT_SET, handle))
        return;
    struct set *set = new_set(device, layout->interface, variable_count, pool->host_only);
    if (!set)
        return;
    set->handle = handle;
    pthread_mutex_lock(&device->state_lock);
    set->serial = ++device->set_serial;
    use_immutable_samplers(set, layout);
    if (table_add(&device->objects[OBJECT_SET], KEY(handle), set))
        LIST_INSERT_HEAD(&pool->sets, set, link);
    else
        discard_set(device, set);
    pthread_mutex_unlock(&device->state_lock);
}

static VkResult AllocateDescriptorSets(VkDevice handle, const VkDescriptorSetAllocateInfo *info,
                                       VkDescriptorSet *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.AllocateDescriptorSets(handle, info, out);
    struct set_pool *pool = FIND(device, OBJECT_SET_POOL, info->descriptorPool);
    if (result != VK_SUCCESS || !pool || !device->scratch)
        return result;
    const VkDescriptorSetVariableDescriptorCountAllocateInfo *counts = chain_find(
        info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO);
    for (uint32_t i = 0; i < info->descriptorSetCount; i++)
        remember_set(device, pool, out[i], FIND(device, OBJECT_SET_LAYOUT, info->pSetLayouts[i]),
                     counts && i < counts->descriptorSetCount ? counts->pDescriptorCounts[i] : 0);
    return VK_SUCCESS;
}

static VkResult FreeDescriptorSets(VkDevice handle, VkDescriptorPool pool, uint32_t count,
                                   const VkDescriptorSet *sets)
{
    struct device *device = device_of(handle);
    submissions_poll(device);
    pthread_mutex_lock(&device->state_lock);
    for (uint32_t i = 0; i < count; i++)
        forget_set(device, sets[i]);
    pthread_mutex_unlock(&device->state_lock);
    return device->next.FreeDescriptorSets(handle, pool, count, sets);
}

static VkResult CreateDescriptorPool(VkDevice handle, const VkDescriptorPoolCreateInfo *info,
                                     const VkAllocationCallbacks *allocator, VkDescriptorPool *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.CreateDescriptorPool(handle, info, allocator, out);
    struct set_pool *pool = result == VK_SUCCESS ? calloc(1, sizeof(*pool)) : NULL;
    if (pool) {
        pool->host_only = info->flags & VK_DESCRIPTOR_POOL_CREATE_HOST_ONLY_BIT_EXT;
        device_keep(device, OBJECT_SET_POOL, KEY(*out), pool, free);
    }
    return result;
}

static VkResult ResetDescriptorPool(VkDevice handle, VkDescriptorPool pool,
                                    VkDescriptorPoolResetFlags flags)
{
    struct device *device = device_of(handle);
    forget_sets_of(device, FIND(device, OBJECT_SET_POOL, pool));
    return device->next.ResetDescriptorPool(handle, pool, flags);
}

static void DestroyDescriptorPool(VkDevice handle, VkDescriptorPool pool,
                                  const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    struct set_pool *own = TAKE(device, OBJECT_SET_POOL, pool);
    forget_sets_of(device, own);
    free(own);
    device->next.DestroyDescriptorPool(handle, pool, allocator);
}

const struct hook set_hooks[] = {
    HOOK(AllocateDescriptorSets), HOOK(FreeDescriptorSets),    HOOK(CreateDescriptorPool),
    HOOK(ResetDescriptorPool),    HOOK(DestroyDescriptorPool), { 0 },
};
