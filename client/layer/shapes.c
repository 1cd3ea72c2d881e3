#include "shapes.h"

#include "chain.h"
#include "common/macros.h"
#include "hash.h"
#include "unchecked.h"

#include <stdlib.h>

enum { MOST_BLANK_DESCRIPTORS = 1 << 20 };

uint32_t shape_find(const struct shape *shape, uint32_t number)
{
    uint32_t low = 0, high = shape->binding_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (shape->bindings[middle].binding < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t shape_first_state(const struct shape *shape, uint32_t position)
{
    const struct spvd_binding *binding = &shape->bindings[position];
    if (binding->type == SPVD_DESCRIPTOR_INLINE_UNIFORM_BLOCK)
        return spvd_state_sized(binding->count);
    bool complete =
        binding->type == SPVD_DESCRIPTOR_SAMPLER && shape->extras[position].immutable_samplers;
    return complete ? SPVD_STATE_UNLIMITED : SPVD_STATE_UNWRITTEN;
}

struct spvd_set *shape_create_states(const struct shape *shape, uint32_t variable_count)
{
    struct spvd_set *states;
    if (spvd_set_create(shape->bindings, shape->binding_count, 0, variable_count, &states) < 0)
        return NULL;
    for (uint32_t i = 0; i < shape->binding_count; i++)
        if (shape_first_state(shape, i) == SPVD_STATE_UNLIMITED)
            for (uint32_t index = 0; index < spvd_binding_entries(&shape->bindings[i]); index++)
                spvd_set_write(states, shape->bindings[i].binding, index, SPVD_STATE_UNLIMITED);
    return states;
}

/* Opaque, so that it offers no fallback: nothing says that any of its descriptors is usable. */
static uint64_t create_blank(struct device *device, const struct shape *shape)
{
    struct spvd_arena arena = CALL_ARENA;
    struct spvd_binding *bindings =
        copy_array(&arena, shape->bindings, shape->binding_count, 0, sizeof(*bindings));
    for (uint32_t i = 0; bindings && i < shape->binding_count; i++)
        bindings[i].flags |= SPVD_BINDING_OPAQUE;
    struct spvd_set *states = NULL;
    struct block *block = NULL;
    if (bindings &&
        spvd_set_create(bindings, shape->binding_count, 0,
                        shape->opaque ? UINT32_MAX : MOST_BLANK_DESCRIPTORS, &states) == SPVD_OK)
        block = heap_alloc(&device->inputs, spvd_set_size(states));
    if (block)
        spvd_set_attach(states, block->bytes);
    spvd_set_destroy(states);
    spvd_arena_free(&arena);
    return block ? block->address : 0;
}

bool shape_prepare(struct device *device, struct shape *shape)
{
    pthread_mutex_lock(&device->state_lock);
    if (!shape->blank)
        shape->blank = create_blank(device, shape);
    pthread_mutex_unlock(&device->state_lock);
    return shape->blank;
}

static int compare_bindings(const void *a, const void *b)
{
    uint32_t left = ((const struct spvd_binding *)a)->binding;
    uint32_t right = ((const struct spvd_binding *)b)->binding;
    return (left > right) - (left < right);
}

static bool is_followed(VkDescriptorType type)
{
    return type <= VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT ||
           type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK ||
           type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR ||
           type == VK_DESCRIPTOR_TYPE_MUTABLE_EXT;
}

static bool has_samplers(const VkDescriptorSetLayoutBinding *binding)
{
    return binding->descriptorCount > 0 &&
           binding->descriptorType <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER &&
           binding->pImmutableSamplers;
}

static void read_bindings(struct shape *shape, const VkDescriptorSetLayoutCreateInfo *info)
{
    const VkDescriptorSetLayoutBindingFlagsCreateInfo *flags =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *given = &info->pBindings[i];
        if (given->descriptorCount == 0)
            continue;
        uint32_t own_flags = flags && i < flags->bindingCount ? flags->pBindingFlags[i] : 0;
        count_unknown_parts("a binding", NULL, own_flags & ~KNOWN_BINDING_FLAGS);
        if (!is_followed(given->descriptorType))
            count_unchecked(GAP_DETAILS,
                            "a binding has a type of descriptor that the layer does not follow");
        shape->bindings[shape->binding_count++] = (struct spvd_binding){
            .binding = given->binding,
            .type = given->descriptorType,
            .count = given->descriptorCount,
            .flags = (own_flags & KNOWN_BINDING_FLAGS) | (shape->opaque ? SPVD_BINDING_OPAQUE : 0),
        };
    }
    qsort(shape->bindings, shape->binding_count, sizeof(*shape->bindings), compare_bindings);
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *given = &info->pBindings[i];
        if (has_samplers(given))
            shape->extras[shape_find(shape, given->binding)].immutable_samplers = true;
    }
}

static void count_descriptors(struct shape *shape)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < shape->binding_count; i++) {
        const struct spvd_binding *binding = &shape->bindings[i];
        shape->extras[i].first = total;
        total += spvd_binding_entries(binding);
        bool dynamic_storage = binding->type == SPVD_DESCRIPTOR_STORAGE_BUFFER_DYNAMIC;
        if (dynamic_storage)
            shape->counts.dynamic_storage_buffers += binding->count;
        if (dynamic_storage || binding->type == SPVD_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC)
            shape->counts.dynamic_buffers += binding->count;
        if (dynamic_storage || binding->type == SPVD_DESCRIPTOR_STORAGE_BUFFER ||
            binding->type == SPVD_DESCRIPTOR_MUTABLE)
            shape->counts.storage_buffers += binding->count;
        if (binding->type != SPVD_DESCRIPTOR_SAMPLER)
            shape->counts.resources += spvd_binding_entries(binding);
    }
}

static struct shape *intern_shape(struct device *device,
                                  const VkDescriptorSetLayoutCreateInfo *info)
{
    size_t each = sizeof(struct spvd_binding) + sizeof(struct shape_binding);
    struct shape *shape = calloc(1, sizeof(*shape) + info->bindingCount * each);
    if (!shape)
        return NULL;
    shape->bindings = (struct spvd_binding *)(shape + 1);
    shape->extras = (struct shape_binding *)(shape->bindings + info->bindingCount);
    shape->opaque = info->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
    shape->updates_after_bind =
        info->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT;
    count_unknown_parts("a set layout", info->pNext, info->flags & ~KNOWN_SET_LAYOUT_FLAGS);
    read_bindings(shape, info);
    count_descriptors(shape);

    uint64_t key = hash_bytes(shape->bindings, shape->binding_count * sizeof(*shape->bindings),
                              2U * shape->opaque + shape->updates_after_bind);
    key = hash_bytes(shape->extras, shape->binding_count * sizeof(*shape->extras), key);
    struct shape *kept = table_add(&device->shapes, key, shape);
    if (kept != shape)
        free(shape);
    return kept;
}

/* The order of bindings does not matter. */
static struct set_layout *new_set_layout(struct shape *shape,
                                         const VkDescriptorSetLayoutCreateInfo *info)
{
    const VkMutableDescriptorTypeCreateInfoEXT *mutable =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT);
    uint64_t key = hash_bytes(&shape, sizeof(void *), info->flags);
    size_t sampler_count = 0;
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *given = &info->pBindings[i];
        uint64_t own =
            hash_bytes(given, offsetof(VkDescriptorSetLayoutBinding, pImmutableSamplers), 0);
        if (has_samplers(given)) {
            own = hash_bytes(given->pImmutableSamplers, given->descriptorCount * sizeof(VkSampler),
                             own);
            sampler_count += given->descriptorCount;
        }
        if (mutable && i < mutable->mutableDescriptorTypeListCount &&
            given->descriptorType == VK_DESCRIPTOR_TYPE_MUTABLE_EXT) {
            const VkMutableDescriptorTypeListEXT *list = &mutable->pMutableDescriptorTypeLists[i];
            own = hash_bytes(list->pDescriptorTypes,
                             list->descriptorTypeCount * sizeof(VkDescriptorType), own);
        }
        key += given->descriptorCount > 0 ? own : 0;
    }
    struct set_layout *layout =
        calloc(1, sizeof(*layout) + sampler_count * sizeof(*layout->samplers));
    if (layout)
        *layout = (struct set_layout){ .shape = shape, .key = key };
    return layout;
}

static void follow_samplers(struct device *device, struct set_layout *layout,
                            const VkDescriptorSetLayoutCreateInfo *info)
{
    pthread_mutex_lock(&device->state_lock);
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *given = &info->pBindings[i];
        for (uint32_t k = 0; has_samplers(given) && k < given->descriptorCount; k++) {
            struct immutable_sampler *sampler = &layout->samplers[layout->sampler_count++];
            sampler->at =
                layout->shape->extras[shape_find(layout->shape, given->binding)].first + k;
            use_point_at(&sampler->stand_in.parent,
                         FIND(device, OBJECT_SAMPLER, given->pImmutableSamplers[k]));
        }
    }
    pthread_mutex_unlock(&device->state_lock);
}

static VkResult CreateDescriptorSetLayout(VkDevice handle,
                                          const VkDescriptorSetLayoutCreateInfo *info,
                                          const VkAllocationCallbacks *allocator,
                                          VkDescriptorSetLayout *out)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.CreateDescriptorSetLayout(handle, info, allocator, out);
    if (result != VK_SUCCESS)
        return result;
    struct shape *shape = intern_shape(device, info);
    struct set_layout *layout = shape ? new_set_layout(shape, info) : NULL;
    struct set_layout *kept = device_keep(device, OBJECT_SET_LAYOUT, KEY(*out), layout, NULL);
    /* Equal layouts may share a handle. */
    if (kept && kept == layout)
        follow_samplers(device, layout, info);
    else
        free(layout);
    if (!kept)
        device->next.DestroyDescriptorSetLayout(handle, *out, allocator);
    return kept ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

static void DestroyDescriptorSetLayout(VkDevice handle, VkDescriptorSetLayout layout,
                                       const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    struct set_layout *own = TAKE(device, OBJECT_SET_LAYOUT, layout);
    pthread_mutex_lock(&device->state_lock);
    for (size_t i = 0; own && i < own->sampler_count; i++)
        use_point_at(&own->samplers[i].stand_in.parent, NULL);
    pthread_mutex_unlock(&device->state_lock);
    free(own);
    device->next.DestroyDescriptorSetLayout(handle, layout, allocator);
}

const struct hook shape_hooks[] = {
    HOOK(CreateDescriptorSetLayout),
    HOOK(DestroyDescriptorSetLayout),
    { 0 },
};
