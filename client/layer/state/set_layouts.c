#include "set_layouts.h"

#include "catalogue.h"
#include "client/layer/core/hash.h"
#include "client/layer/report/unchecked.h"
#include "client/layer/vk/chain.h"
#include "common/descriptor_classes.h"
#include "common/macros.h"

#include <stdlib.h>

enum { MOST_UNCHECKED_DESCRIPTORS = 1 << 20 };

uint32_t interface_find(const struct set_interface *interface, uint32_t number)
{
    uint32_t low = 0, high = interface->binding_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (interface->bindings[middle].binding < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t interface_first_state(const struct set_interface *interface, uint32_t position)
{
    const struct spvd_binding *binding = &interface->bindings[position];
    if (binding->type == SPVD_DESCRIPTOR_INLINE_UNIFORM_BLOCK)
        return spvd_state_sized(binding->count);
    bool complete =
        binding->type == SPVD_DESCRIPTOR_SAMPLER && interface->extras[position].immutable_samplers;
    return complete ? SPVD_STATE_UNLIMITED : SPVD_STATE_UNWRITTEN;
}

struct spvd_set *interface_create_states(const struct set_interface *interface,
                                         uint32_t variable_count)
{
    struct spvd_set *states;
    if (spvd_set_create(interface->bindings, interface->binding_count, 0, variable_count, &states) <
        0)
        return NULL;
    for (uint32_t i = 0; i < interface->binding_count; i++)
        if (interface_first_state(interface, i) == SPVD_STATE_UNLIMITED)
            for (uint32_t index = 0; index < spvd_binding_entries(&interface->bindings[i]); index++)
                spvd_set_write(states, interface->bindings[i].binding, index, SPVD_STATE_UNLIMITED);
    return states;
}

/* Opaque, so that it offers no fallback: nothing says that any of its descriptors is usable. */
static uint64_t create_unchecked_states(struct state *state, const struct set_interface *interface)
{
    struct spvd_arena arena = CALL_ARENA;
    struct spvd_binding *bindings =
        copy_array(&arena, interface->bindings, interface->binding_count, 0, sizeof(*bindings));
    for (uint32_t i = 0; bindings && i < interface->binding_count; i++)
        bindings[i].flags |= SPVD_BINDING_OPAQUE;
    struct spvd_set *states = NULL;
    struct block *block = NULL;
    if (bindings && spvd_set_create(bindings, interface->binding_count, 0,
                                    interface->opaque ? UINT32_MAX : MOST_UNCHECKED_DESCRIPTORS,
                                    &states) == SPVD_OK)
        block = heap_alloc(&state->inputs, spvd_set_size(states));
    if (block)
        spvd_set_attach(states, block->bytes);
    spvd_set_destroy(states);
    spvd_arena_free(&arena);
    return block ? block->address : 0;
}

bool interface_prepare(struct state *state, struct set_interface *interface)
{
    pthread_mutex_lock(&state->lock);
    if (!interface->unchecked_states)
        interface->unchecked_states = interface->is_mapped
                                          ? catalogue_address(state->catalogue)
                                          : create_unchecked_states(state, interface);
    pthread_mutex_unlock(&state->lock);
    return interface->unchecked_states;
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

static void read_bindings(struct set_interface *interface,
                          const VkDescriptorSetLayoutCreateInfo *info)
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
            count_unchecked(UNCHECKED_DETAILS,
                            "a binding has a type of descriptor that the layer does not follow", 1);
        interface->bindings[interface->binding_count++] = (struct spvd_binding){
            .binding = given->binding,
            .type = given->descriptorType,
            .count = given->descriptorCount,
            .flags = own_flags & KNOWN_BINDING_FLAGS,
        };
    }
    qsort(interface->bindings, interface->binding_count, sizeof(*interface->bindings),
          compare_bindings);
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *given = &info->pBindings[i];
        if (has_samplers(given))
            interface->extras[interface_find(interface, given->binding)].immutable_samplers = true;
    }
}

static void count_descriptors(struct set_interface *interface)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < interface->binding_count; i++) {
        const struct spvd_binding *binding = &interface->bindings[i];
        interface->extras[i].first = total;
        total += spvd_binding_entries(binding);
        bool dynamic_storage = binding->type == SPVD_DESCRIPTOR_STORAGE_BUFFER_DYNAMIC;
        if (dynamic_storage)
            interface->counts.dynamic_storage_buffers += binding->count;
        if (dynamic_storage || binding->type == SPVD_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC)
            interface->counts.dynamic_buffers += binding->count;
        if (dynamic_storage || binding->type == SPVD_DESCRIPTOR_STORAGE_BUFFER ||
            binding->type == SPVD_DESCRIPTOR_MUTABLE)
            interface->counts.storage_buffers += binding->count;
        if (binding->type != SPVD_DESCRIPTOR_SAMPLER)
            interface->counts.resources += spvd_binding_entries(binding);
    }
}

/* The distance between a binding's descriptors, or 0 if shaders cannot know them by their bytes. */
static uint32_t stride_of(struct state *state, const VkDescriptorSetLayoutCreateInfo *info,
                          uint32_t index)
{
    const struct buffer_descriptors *buffers = &state->gpu->buffers;
    const VkDescriptorSetLayoutBinding *binding = &info->pBindings[index];
    const VkMutableDescriptorTypeCreateInfoEXT *mutable =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT);
    VkMutableDescriptorTypeListEXT types = { 1, &binding->descriptorType };
    if (binding->descriptorType == VK_DESCRIPTOR_TYPE_MUTABLE_EXT && mutable &&
        index < mutable->mutableDescriptorTypeListCount)
        types = mutable->pMutableDescriptorTypeLists[index];
    for (uint32_t i = 0; has_samplers(binding) && i < binding->descriptorCount; i++) {
        const struct resource *sampler =
            FIND(state, OBJECT_SAMPLER, binding->pImmutableSamplers[i]);
        if (!sampler || sampler->takes_several_descriptors)
            return 0;
    }
    uint32_t stride = 0;
    for (uint32_t i = 0; i < types.descriptorTypeCount; i++) {
        const uint32_t class = spvd_descriptor_class(types.pDescriptorTypes[i]);
        if (class == SPVD_DESCRIPTOR_CLASSES || !buffers->sizes[class] ||
            (class == SPVD_DESCRIPTOR_COMBINED_IMAGE_SAMPLER && buffers->split_combined_arrays &&
             binding->descriptorCount > 1))
            return 0;
        stride = MAX(stride, buffers->sizes[class]);
    }
    return stride;
}

/* Returns whether every binding of a set in a descriptor buffer has a path. */
static bool find_paths(struct state *state, struct set_interface *interface,
                       VkDescriptorSetLayout handle, const VkDescriptorSetLayoutCreateInfo *info)
{
    for (uint32_t i = 0; state->catalogue && i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *given = &info->pBindings[i];
        if (given->descriptorCount == 0)
            continue;
        struct spvd_heap_path *path =
            &interface->extras[interface_find(interface, given->binding)].path;
        if (info->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_EMBEDDED_IMMUTABLE_SAMPLERS_BIT_EXT) {
            path->source = SPVD_FROM_PIPELINE;
            continue;
        }
        VkDeviceSize offset;
        state->gpu->next.GetDescriptorSetLayoutBindingOffsetEXT(state->gpu->handle, handle,
                                                                given->binding, &offset);
        path->heap_offset = (uint32_t)offset;
        if (given->descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK)
            path->source = SPVD_FROM_HEAP_DATA;
        else if (offset > UINT32_MAX || offset % sizeof(uint32_t) != 0 ||
                 !(path->array_stride = stride_of(state, info, i)))
            return false;
    }
    return state->catalogue;
}

static struct set_interface *intern_interface(struct state *state, VkDescriptorSetLayout handle,
                                              const VkDescriptorSetLayoutCreateInfo *info)
{
    size_t each = sizeof(struct spvd_binding) + sizeof(struct interface_binding);
    struct set_interface *interface = calloc(1, sizeof(*interface) + info->bindingCount * each);
    if (!interface)
        return NULL;
    interface->bindings = (struct spvd_binding *)(interface + 1);
    interface->extras = (struct interface_binding *)(interface->bindings + info->bindingCount);
    interface->is_for_buffers =
        info->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
    interface->updates_after_bind =
        info->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT;
    count_unknown_parts("a set layout", info->pNext, info->flags & ~KNOWN_SET_LAYOUT_FLAGS);
    read_bindings(interface, info);
    count_descriptors(interface);
    if (interface->is_for_buffers &&
        !(info->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR)) {
        interface->is_mapped = find_paths(state, interface, handle, info);
        interface->opaque = !interface->is_mapped;
    }
    for (uint32_t i = 0; interface->opaque && i < interface->binding_count; i++)
        interface->bindings[i].flags |= SPVD_BINDING_OPAQUE;

    uint64_t key = hash_bytes(
        interface->bindings, interface->binding_count * sizeof(*interface->bindings),
        4U * interface->is_mapped + 2U * interface->is_for_buffers + interface->updates_after_bind);
    key = hash_bytes(interface->extras, interface->binding_count * sizeof(*interface->extras), key);
    struct set_interface *kept = table_add(&state->interfaces, key, interface);
    if (kept != interface)
        free(interface);
    return kept;
}

static void finish_set_layout(void *object)
{
    struct set_layout *layout = object;
    for (size_t i = 0; i < layout->sampler_count; i++)
        use_point_at(&layout->samplers[i].stand_in.parent, NULL);
}

/* The order of bindings does not matter. */
static struct set_layout *new_set_layout(struct set_interface *interface,
                                         const VkDescriptorSetLayoutCreateInfo *info)
{
    const VkMutableDescriptorTypeCreateInfoEXT *mutable =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT);
    uint64_t key = hash_bytes(&interface, sizeof(void *), info->flags);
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
        object_new(OBJECT_SET_LAYOUT, sizeof(*layout) + sampler_count * sizeof(*layout->samplers),
                   finish_set_layout);
    if (layout) {
        layout->interface = interface;
        layout->key = key;
    }
    return layout;
}

static void follow_samplers(struct state *state, struct set_layout *layout,
                            const VkDescriptorSetLayoutCreateInfo *info)
{
    pthread_mutex_lock(&state->lock);
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *given = &info->pBindings[i];
        for (uint32_t k = 0; has_samplers(given) && k < given->descriptorCount; k++) {
            struct immutable_sampler *sampler = &layout->samplers[layout->sampler_count++];
            sampler->at =
                layout->interface->extras[interface_find(layout->interface, given->binding)].first +
                k;
            use_point_at(&sampler->stand_in.parent,
                         FIND(state, OBJECT_SAMPLER, given->pImmutableSamplers[k]));
        }
    }
    pthread_mutex_unlock(&state->lock);
}

bool set_layout_add(struct state *state, VkDescriptorSetLayout handle,
                    const VkDescriptorSetLayoutCreateInfo *info)
{
    struct set_interface *interface = intern_interface(state, handle, info);
    struct set_layout *layout = interface ? new_set_layout(interface, info) : NULL;
    if (layout)
        follow_samplers(state, layout, info);
    return state_add(state, layout, KEY(handle));
}

uint32_t interface_count_descriptors(const struct set_interface *interface, uint32_t variable_count)
{
    uint32_t last = interface->binding_count - 1;
    uint32_t entries = spvd_binding_entries(&interface->bindings[last]);
    if (interface->bindings[last].flags & SPVD_BINDING_VARIABLE_COUNT)
        entries = MIN(entries, MAX(variable_count, 1));
    return interface->extras[last].first + entries;
}
