/* Push descriptors. Each action that follows a push gets its own copy of the state block. */
#include "chain.h"
#include "commands.h"
#include "updates.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DATA = 24 };
_Static_assert(sizeof(VkDescriptorBufferInfo) <= MOST_DATA &&
                   sizeof(VkDescriptorImageInfo) <= MOST_DATA,
               "a descriptor fits");

struct pushed_descriptor {
    size_t size; /* 0 until it is written */
    char data[MOST_DATA];
};

/* The descriptors pushed with one shape. */
struct pushed_set {
    struct pushed_set *next;
    const struct shape *shape;
    struct spvd_set *states;
    uint32_t descriptor_count;
    struct pushed_resource *resources; /* one for each */
    struct pushed_descriptor descriptors[];
};

void pushed_sets_free(struct bind_point *point)
{
    for (struct pushed_set *set = point->pushed_sets, *next; set; set = next) {
        next = set->next;
        spvd_set_destroy(set->states);
        free(set);
    }
}

static struct pushed_set *new_pushed_set(const struct shape *shape)
{
    uint32_t last = shape->binding_count - 1;
    uint32_t count = shape->extras[last].first + spvd_binding_entries(&shape->bindings[last]);
    struct pushed_set *set = calloc(1, sizeof(*set) + count * (sizeof(struct pushed_descriptor) +
                                                               sizeof(struct pushed_resource)));
    if (!set)
        return NULL;
    set->shape = shape;
    set->resources = (void *)(set->descriptors + count);
    set->descriptor_count = count;
    set->states = shape_create_states(shape, 0);
    if (set->states)
        return set;
    free(set);
    return NULL;
}

static void clear(struct pushed_set *set)
{
    const struct shape *shape = set->shape;
    for (uint32_t i = 0; i < set->descriptor_count; i++)
        set->resources[i].handle = set->descriptors[i].size = 0;
    for (uint32_t i = 0; i < shape->binding_count; i++)
        for (uint32_t index = 0; index < spvd_binding_entries(&shape->bindings[i]); index++)
            spvd_set_write(set->states, shape->bindings[i].binding, index,
                           shape_first_state(shape, i));
}

/* Moves the shape's entry to the front, with nothing written. */
static struct pushed_set *select_set(struct bind_point *point, const struct shape *shape)
{
    struct pushed_set **place = &point->pushed_sets;
    while (*place && (*place)->shape != shape)
        place = &(*place)->next;
    struct pushed_set *set = *place ? *place : new_pushed_set(shape);
    if (!set)
        return NULL;
    *place = set->next;
    set->next = point->pushed_sets;
    point->pushed_sets = set;
    clear(set);
    return set;
}

static void keep_pushed(void *owner, uint32_t at, const struct content *content)
{
    struct pushed_set *set = owner;
    const struct resource *resource = content->resource;
    set->resources[at] = resource
                             ? (struct pushed_resource){ resource->handle, resource->traits.kind }
                             : (struct pushed_resource){ 0 };
    set->descriptors[at].size = content->data_size;
    if (content->data_size > 0)
        memcpy(set->descriptors[at].data, content->data, content->data_size);
}

static bool begin_push(struct command_buffer *commands, struct bind_point *point,
                       VkPipelineLayout handle, uint32_t index, struct update_target *target)
{
    const struct layout *layout = FIND(commands->device, OBJECT_PIPELINE_LAYOUT, handle);
    if (!point || index >= SPVD_MAX_SETS)
        return false;
    const struct shape *shape = layout ? layout->shapes[index] : NULL;
    /* What the root has disturbed of the earlier pushes is still to be put back. */
    bool adds =
        point->has_pushed && point->pushed_index == index && point->pushed_sets->shape == shape;
    struct pushed_set *set = adds ? point->pushed_sets : shape ? select_set(point, shape) : NULL;
    if (!adds)
        point->disturbed &= ~(1U << index);
    point->bound &= ~(1U << index);
    point->sets[index].seen = (struct seen_set){ .shape = shape };
    point->sets[index].layout = handle;
    point->sets[index].way = BOUND_BY_PUSH;
    point->snapshot = NULL;
    point->has_pushed = point->pushed_changed = set;
    point->pushed_index = index;
    if (set)
        *target = (struct update_target){ commands->device, shape, set->states, keep_pushed, set };
    return set;
}

bool publish_pushed_set(struct command_buffer *commands, struct bind_point *point)
{
    struct recording *recording = commands->recording;
    const struct pushed_set *set = point->pushed_sets;
    struct piece piece = recording_carve(commands->device, recording, spvd_set_size(set->states),
                                         SPVD_BLOCK_ALIGNMENT);
    point->pushed_changed = false;
    if (!piece.bytes)
        return false;
    spvd_set_attach(set->states, piece.bytes);
    spvd_set_attach(set->states, NULL);

    struct bound_set *bound = &point->sets[point->pushed_index];
    bound->address = piece.address;
    bound->seen.pushed = copy_array(&recording->arena, set->resources, set->descriptor_count, 0,
                                    sizeof(*set->resources));
    point->bound |= 1U << point->pushed_index;
    return true;
}

/* Fills in write for the written descriptors in a row from first, which are at most as many as it
 * counts. One write for them all also suits lavapipe 22.3, which ignores dstArrayElement here. */
static bool gather_run(struct spvd_arena *arena, const struct pushed_descriptor *first,
                       VkWriteDescriptorSet *write)
{
    char *data = spvd_arena_alloc(arena, write->descriptorCount, first->size);
    VkWriteDescriptorSetAccelerationStructureKHR *structures =
        spvd_arena_zalloc(arena, 1, sizeof(*structures));
    if (!data || !structures)
        return false;
    uint32_t count = 0;
    for (; count < write->descriptorCount && first[count].size == first->size; count++)
        memcpy(data + count * first->size, first[count].data, first->size);
    write->descriptorCount = structures->accelerationStructureCount = count;
    write->pImageInfo = (const void *)data;
    write->pBufferInfo = (const void *)data;
    write->pTexelBufferView = (const void *)data;
    structures->sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR;
    structures->pAccelerationStructures = (const void *)data;
    if (write->descriptorType == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR)
        write->pNext = structures;
    return true;
}

void push_descriptors_again(struct command_buffer *commands, enum point which, uint32_t index)
{
    const struct bind_point *point = &commands->points[which];
    if (!point->has_pushed || point->pushed_index != index)
        return;
    const struct shape *shape = point->pushed_sets->shape;
    struct spvd_arena arena = CALL_ARENA;
    if (shape->opaque)
        restore_descriptor_buffers(commands);
    for (uint32_t i = 0; i < shape->binding_count; i++) {
        const struct spvd_binding *binding = &shape->bindings[i];
        const struct pushed_descriptor *descriptors =
            point->pushed_sets->descriptors + shape->extras[i].first;
        for (uint32_t element = 0; element < spvd_binding_entries(binding); element++) {
            VkWriteDescriptorSet write = {
                .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                .dstBinding = binding->binding,
                .dstArrayElement = element,
                .descriptorCount = spvd_binding_entries(binding) - element,
                .descriptorType = binding->type,
            };
            if (descriptors[element].size == 0)
                continue;
            if (gather_run(&arena, &descriptors[element], &write))
                commands->device->next.CmdPushDescriptorSet(
                    commands->handle, vulkan_bind_point(which), point->sets[index].layout, index, 1,
                    &write);
            else
                commands->out_of_memory = true;
            element += write.descriptorCount - 1;
        }
    }
    spvd_arena_free(&arena);
}

static void push_writes(struct command_buffer *commands, struct bind_point *point,
                        VkPipelineLayout layout, uint32_t set, uint32_t count,
                        const VkWriteDescriptorSet *writes)
{
    struct update_target target;
    if (begin_push(commands, point, layout, set, &target))
        for (uint32_t i = 0; i < count; i++)
            apply_write(&target, &writes[i]);
}

static void push_template(struct command_buffer *commands, VkDescriptorUpdateTemplate handle,
                          VkPipelineLayout layout, uint32_t set, const void *data)
{
    const struct update_template *template = FIND(commands->device, OBJECT_TEMPLATE, handle);
    struct update_target target;
    if (template &&
        begin_push(commands, bind_point_of(commands, template->bind_point), layout, set, &target))
        apply_template(&target, template, data);
}

static void CmdPushDescriptorSet(VkCommandBuffer handle, VkPipelineBindPoint point,
                                 VkPipelineLayout layout, uint32_t set, uint32_t count,
                                 const VkWriteDescriptorSet *writes)
{
    struct command_buffer *commands = command_buffer_of(handle);
    push_writes(commands, bind_point_of(commands, point), layout, set, count, writes);
    commands->device->next.CmdPushDescriptorSet(handle, point, layout, set, count, writes);
}

static void CmdPushDescriptorSet2(VkCommandBuffer handle, const VkPushDescriptorSetInfo *info)
{
    struct command_buffer *commands = command_buffer_of(handle);
    for (enum point point = 0; point < POINT_COUNT; point++)
        if (stages_reach(info->stageFlags, point))
            push_writes(commands, &commands->points[point], info->layout, info->set,
                        info->descriptorWriteCount, info->pDescriptorWrites);
    commands->device->next.CmdPushDescriptorSet2(handle, info);
}

static void CmdPushDescriptorSetWithTemplate(VkCommandBuffer handle,
                                             VkDescriptorUpdateTemplate template,
                                             VkPipelineLayout layout, uint32_t set,
                                             const void *data)
{
    struct command_buffer *commands = command_buffer_of(handle);
    push_template(commands, template, layout, set, data);
    commands->device->next.CmdPushDescriptorSetWithTemplate(handle, template, layout, set, data);
}

static void CmdPushDescriptorSetWithTemplate2(VkCommandBuffer handle,
                                              const VkPushDescriptorSetWithTemplateInfo *info)
{
    struct command_buffer *commands = command_buffer_of(handle);
    push_template(commands, info->descriptorUpdateTemplate, info->layout, info->set, info->pData);
    commands->device->next.CmdPushDescriptorSetWithTemplate2(handle, info);
}

const struct hook push_descriptor_hooks[] = {
    HOOK(CmdPushDescriptorSet),
    HOOK(CmdPushDescriptorSet2),
    HOOK(CmdPushDescriptorSetWithTemplate),
    HOOK(CmdPushDescriptorSetWithTemplate2),
    { 0 },
};
