#include "updates.h"

#include "client/layer/vk/chain.h"
#include "views.h"

#include <string.h>

/* An update that runs past the end of a binding goes on in the next. */
struct cursor {
    const struct set_interface *interface;
    uint32_t position, index;
};

static struct cursor cursor_at(const struct set_interface *interface, uint32_t binding,
                               uint32_t index)
{
    return (struct cursor){ interface, interface_find(interface, binding), index };
}

static const struct spvd_binding *cursor_settle(struct cursor *cursor)
{
    for (; cursor->position < cursor->interface->binding_count; cursor->position++) {
        const struct spvd_binding *binding = &cursor->interface->bindings[cursor->position];
        if (cursor->index < binding->count)
            return binding->type == SPVD_DESCRIPTOR_INLINE_UNIFORM_BLOCK ? NULL : binding;
        cursor->index -= binding->count;
    }
    return NULL;
}

static uint64_t buffer_range(const VkDescriptorBufferInfo *info, const struct resource *buffer)
{
    if (info->range != VK_WHOLE_SIZE)
        return info->range;
    return buffer && info->offset < buffer->size ? buffer->size - info->offset : 0;
}

static bool is_buffer(VkDescriptorType type)
{
    return type >= VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER &&
           type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

/* A descriptor of a type or a handle that is not known passes every check. Template data need not
 * be aligned. */
static struct content read_content(struct state *state, VkDescriptorType type, const char *data,
                                   bool immutable_sampler)
{
    struct content content = { .data = data };
    uint64_t size = 0, offset = 0, handle = 0;
    if (!data)
        return (struct content){ .state = SPVD_STATE_UNLIMITED };
    switch (type) {
    case VK_DESCRIPTOR_TYPE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
        content.data_size = sizeof(VkDescriptorImageInfo);
        if (type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER && !immutable_sampler) {
            memcpy(&handle, data + offsetof(VkDescriptorImageInfo, sampler), sizeof(handle));
            content.sampler = FIND(state, OBJECT_SAMPLER, handle);
        }
        if (type != VK_DESCRIPTOR_TYPE_SAMPLER) {
            memcpy(&handle, data + offsetof(VkDescriptorImageInfo, imageView), sizeof(handle));
            content.resource = FIND(state, OBJECT_IMAGE_VIEW, handle);
        }
        break;
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
        memcpy(&handle, data, content.data_size = sizeof(handle));
        content.resource = FIND(state, OBJECT_BUFFER_VIEW, handle);
        size = content.resource ? content.resource->size : 0;
        break;
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC: {
        /* A dynamic offset moves the range but keeps its size. */
        VkDescriptorBufferInfo info;
        memcpy(&info, data, content.data_size = sizeof(info));
        content.resource = FIND(state, OBJECT_BUFFER, info.buffer);
        size = info.buffer ? buffer_range(&info, content.resource) : 0;
        handle = KEY(info.buffer);
        offset = info.offset;
        break;
    }
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR:
        memcpy(&handle, data, content.data_size = sizeof(handle));
        content.resource = FIND(state, OBJECT_ACCELERATION_STRUCTURE, handle);
        break;
    default:
        break;
    }
    const uint32_t sized = descriptor_state_of(size);
    content.place = content.resource ? place_after(content.resource->place, offset)
                    : handle         ? SPVD_PLACE_UNKNOWN
                                     : SPVD_PLACE_NOWHERE;
    bool dead = content.resource && content.resource->dead;
    if (settings.shows_stacks)
        content.lifetime =
            lifetime_of(content.resource ? viewed_by(content.resource) : content.sampler);
    content.state = dead ? SPVD_STATE_DESTROYED : sized;
    if (!handle && is_buffer(type))
        content.state = gpu_null_state(state->gpu);
    return content;
}

static void store(const struct update_target *target, const struct cursor *cursor,
                  struct content *content)
{
    const struct set_interface *interface = cursor->interface;
    content->has_immutable_sampler = interface->extras[cursor->position].immutable_samplers;
    if (spvd_set_write(target->states, interface->bindings[cursor->position].binding, cursor->index,
                       content->state) == SPVD_OK)
        target->keep(target->owner, interface->extras[cursor->position].first + cursor->index,
                     content);
}

static void apply_entry(const struct update_target *target,
                        const VkDescriptorUpdateTemplateEntry *entry, const char *data)
{
    struct cursor cursor = cursor_at(target->interface, entry->dstBinding, entry->dstArrayElement);
    for (uint32_t i = 0; i < entry->descriptorCount && cursor_settle(&cursor); i++) {
        struct content content =
            read_content(target->state, entry->descriptorType,
                         data ? data + entry->offset + i * entry->stride : NULL,
                         target->interface->extras[cursor.position].immutable_samplers);
        store(target, &cursor, &content);
        cursor.index++;
    }
}

static const void *write_data(const VkWriteDescriptorSet *write, size_t *stride)
{
    *stride = sizeof(uint64_t);
    switch (write->descriptorType) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
        return write->pTexelBufferView;
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
        *stride = sizeof(VkDescriptorBufferInfo);
        return write->pBufferInfo;
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR: {
        const VkWriteDescriptorSetAccelerationStructureKHR *structures = chain_find(
            write->pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR);
        return structures ? structures->pAccelerationStructures : NULL;
    }
    default:
        *stride = sizeof(VkDescriptorImageInfo);
        return write->pImageInfo;
    }
}

void apply_write(const struct update_target *target, const VkWriteDescriptorSet *write)
{
    VkDescriptorUpdateTemplateEntry entry = {
        .dstBinding = write->dstBinding,
        .dstArrayElement = write->dstArrayElement,
        .descriptorCount = write->descriptorCount,
        .descriptorType = write->descriptorType,
    };
    const void *data = write_data(write, &entry.stride);
    apply_entry(target, &entry, data);
}

void apply_template(const struct update_target *target, const struct update_template *template,
                    const void *data)
{
    for (uint32_t i = 0; i < template->entry_count; i++)
        apply_entry(target, &template->entries[i], data);
}

static void keep_in_set(void *owner, uint32_t at, const struct content *content)
{
    struct set *set = owner;
    struct descriptor *descriptor = &set->descriptors[at];
    set_forget_proofs(set);
    descriptor->resource.owner = &set->owner;
    use_point_at(&descriptor->resource, content->resource);
    descriptor->place = content->place;
    if (set->stacks)
        set->stacks[at] = (struct descriptor_stacks){ stack_capture(), content->lifetime };
    if (!content->has_immutable_sampler) {
        descriptor->sampler.owner = &set->owner;
        use_point_at(&descriptor->sampler, content->sampler);
    } else if (descriptor->sampler.owner && !descriptor->sampler.resource) {
        /* No write brings it back. */
        set->owner.lose(&descriptor->sampler);
    }
    /* Only a set can be told of a later build. */
    const uint32_t unbuilt =
        content->resource && content->resource->is_unbuilt ? SPVD_TRAIT_BUILT : 0;
    const struct side_entry entry = {
        content->resource, content->place, content->state,
        traits_lacked_by(content->resource, descriptor->sampler.resource) | unbuilt
    };
    side_tables_write(set->side_tables, set->interface->binding_count + at, &entry);
}

bool update_target_of_set(struct state *state, VkDescriptorSet handle, struct update_target *target)
{
    struct set *set = FIND(state, OBJECT_SET, handle);
    if (!set || set->is_untracked)
        return false;
    *target = (struct update_target){ state, set->interface, set->states, keep_in_set, set };
    return true;
}

static struct content content_at(struct set *set, struct cursor *cursor)
{
    const struct spvd_binding *binding = set ? cursor_settle(cursor) : NULL;
    const struct descriptor *descriptor =
        binding ? set_descriptor(set, binding->binding, cursor->index) : NULL;
    if (!descriptor)
        return (struct content){ .state = SPVD_STATE_UNLIMITED };
    return (struct content){
        .state = spvd_set_read(set->states, binding->binding, cursor->index),
        .resource = descriptor->resource.resource,
        .sampler = descriptor->sampler.resource,
        .place = descriptor->place,
        .lifetime = set->stacks ? set->stacks[descriptor - set->descriptors].resource
                                : (struct lifetime){ 0 },
    };
}

void apply_copy(const struct update_target *target, const VkCopyDescriptorSet *copy)
{
    struct set *source = FIND(target->state, OBJECT_SET, copy->srcSet);
    struct cursor from = { 0 };
    if (source)
        from = cursor_at(source->interface, copy->srcBinding, copy->srcArrayElement);
    struct cursor to = cursor_at(target->interface, copy->dstBinding, copy->dstArrayElement);
    for (uint32_t i = 0; i < copy->descriptorCount && cursor_settle(&to); i++) {
        struct content content = content_at(source, &from);
        store(target, &to, &content);
        from.index++;
        to.index++;
    }
}
