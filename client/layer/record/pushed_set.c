#include "pushed_set.h"

#include "client/layer/state/views.h"
#include "client/layer/vk/chain.h"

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

struct pushed_set {
    struct pushed_set *next;
    const struct set_interface *interface;
    struct spvd_set *states;
    uint32_t descriptor_count;
    struct pushed_resource *resources; /* one for each */
    struct pushed_descriptor descriptors[];
};

void pushed_sets_free(struct pushed_set *list)
{
    for (struct pushed_set *set = list, *next; set; set = next) {
        next = set->next;
        spvd_set_destroy(set->states);
        free(set);
    }
}

static struct pushed_set *new_pushed_set(const struct set_interface *interface)
{
    uint32_t count = interface_count_descriptors(interface, 0);
    struct pushed_set *set = calloc(1, sizeof(*set) + count * (sizeof(struct pushed_descriptor) +
                                                               sizeof(struct pushed_resource)));
    if (!set)
        return NULL;
    set->interface = interface;
    set->resources = (void *)(set->descriptors + count);
    set->descriptor_count = count;
    set->states = interface_create_states(interface, 0);
    if (set->states)
        return set;
    free(set);
    return NULL;
}

struct pushed_set *pushed_set_begin(struct pushed_set **list, const struct set_interface *interface)
{
    while (*list && (*list)->interface != interface)
        list = &(*list)->next;
    struct pushed_set *set = *list;
    if (!set)
        return *list = new_pushed_set(interface);
    for (uint32_t i = 0; i < set->descriptor_count; i++)
        set->resources[i].handle = set->descriptors[i].size = 0;
    for (uint32_t i = 0; i < interface->binding_count; i++)
        for (uint32_t index = 0; index < spvd_binding_entries(&interface->bindings[i]); index++)
            spvd_set_write(set->states, interface->bindings[i].binding, index,
                           interface_first_state(interface, i));
    return set;
}

static void keep_pushed(void *owner, uint32_t at, const struct content *content)
{
    struct pushed_set *set = owner;
    const struct resource *resource = content->resource;
    set->resources[at] = resource ? (struct pushed_resource){ resource->object.handle,
                                                              .kind = resource->object.kind }
                                  : (struct pushed_resource){ 0 };
    set->resources[at].state = content->state;
    set->resources[at].lacked_traits = traits_lacked_by(resource, content->sampler);
    set->resources[at].place = content->place;
    set->resources[at].written = stack_capture();
    set->descriptors[at].size = content->data_size;
    if (content->data_size > 0)
        memcpy(set->descriptors[at].data, content->data, content->data_size);
}

const struct spvd_set *pushed_set_states(const struct pushed_set *set)
{
    return set->states;
}

struct update_target pushed_set_target(struct state *state, struct pushed_set *set)
{
    return (struct update_target){ state, set->interface, set->states, keep_pushed, set };
}

uint64_t pushed_set_publish(const struct pushed_set *set, struct recording *recording,
                            struct set_snapshot *seen)
{
    struct span span =
        recording_allocate(recording, spvd_set_size(set->states), SPVD_BLOCK_ALIGNMENT);
    if (!span.bytes)
        return 0;
    spvd_set_attach(set->states, span.bytes);
    spvd_set_attach(set->states, NULL);
    seen->pushed = copy_array(&recording->arena, set->resources, set->descriptor_count, 0,
                              sizeof(*set->resources));
    return span.address;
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

bool pushed_set_replay(const struct pushed_set *set, const struct command_target *target,
                       VkPipelineBindPoint point, VkPipelineLayout layout, uint32_t index)
{
    struct spvd_arena arena = CALL_ARENA;
    bool gathered = true;
    for (uint32_t i = 0; i < set->interface->binding_count; i++) {
        const struct spvd_binding *binding = &set->interface->bindings[i];
        const struct pushed_descriptor *descriptors =
            set->descriptors + set->interface->extras[i].first;
        for (uint32_t element = 0; gathered && element < spvd_binding_entries(binding); element++) {
            VkWriteDescriptorSet write = {
                .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                .dstBinding = binding->binding,
                .dstArrayElement = element,
                .descriptorCount = spvd_binding_entries(binding) - element,
                .descriptorType = binding->type,
            };
            if (descriptors[element].size == 0)
                continue;
            if ((gathered = gather_run(&arena, &descriptors[element], &write)))
                target->gpu->next.CmdPushDescriptorSet(target->handle, point, layout, index, 1,
                                                       &write);
            element += write.descriptorCount - 1;
        }
    }
    spvd_arena_free(&arena);
    return gathered;
}
