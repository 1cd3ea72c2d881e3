#include "bound_places.h"

#include "common/macros.h"

/* Returns the places of its descriptors, which follow those of its bindings; or NULL. */
static uint64_t *allocate_places(struct recording *recording, const struct set_interface *interface,
                                 uint32_t descriptor_count, uint64_t *address)
{
    size_t size = ((size_t)interface->binding_count + descriptor_count) * sizeof(uint64_t);
    struct span span = recording_allocate(recording, size, SPVD_BLOCK_ALIGNMENT);
    *address = span.bytes ? span.address : 0;
    return span.bytes ? (uint64_t *)span.bytes + interface->binding_count : NULL;
}

static uint64_t publish_pushed(struct recording *recording, const struct set_snapshot *seen)
{
    uint64_t address;
    uint32_t count = interface_count_descriptors(seen->interface, 0);
    uint64_t *places = allocate_places(recording, seen->interface, count, &address);
    for (uint32_t i = 0; places && i < count; i++)
        places[i] = seen->pushed[i].place;
    return address;
}

static bool takes_offset(const struct spvd_binding *binding)
{
    return binding->type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC ||
           binding->type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
}

/* A copy for one command. It cannot know what is written later. */
static uint64_t publish_with_offsets(struct recording *recording, const struct set *set,
                                     const uint32_t *offsets)
{
    const struct set_interface *interface = set->interface;
    uint64_t address,
        *places = allocate_places(recording, interface, set->descriptor_count, &address);
    for (uint32_t i = 0; places && i < interface->binding_count; i++) {
        const struct spvd_binding *binding = &interface->bindings[i];
        uint32_t first = interface->extras[i].first;
        uint32_t end = MIN(first + spvd_binding_entries(binding), set->descriptor_count);
        for (uint32_t at = first; at < end; at++) {
            uint32_t offset = takes_offset(binding) ? *offsets++ : 0;
            places[at] = binding->flags & VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT
                             ? SPVD_PLACE_UNKNOWN
                             : place_after(set->descriptors[at].place, offset);
        }
    }
    return address;
}

static uint64_t places_of_set(struct command_buffer *commands, const struct set_binding *bound)
{
    struct state *state = commands->recorder->state;
    if (bound->seen.pushed)
        return publish_pushed(commands->recording, &bound->seen);
    uint64_t address = 0;
    pthread_mutex_lock(&state->lock);
    const struct set *set = FIND(state, OBJECT_SET, bound->seen.handle);
    if (set && set->serial == bound->seen.serial) {
        if (set->interface->counts.dynamic_buffers == 0)
            address = set->places ? set->places->address : 0;
        else if (bound->offsets)
            address = publish_with_offsets(commands->recording, set, bound->offsets);
    }
    pthread_mutex_unlock(&state->lock);
    return address;
}

uint64_t bound_places_publish(struct command_buffer *commands, const struct bind_point *point)
{
    uint32_t count = point->interfaces->count;
    struct span span = recording_allocate(commands->recording, (count + 1) * sizeof(uint64_t),
                                          SPVD_BLOCK_ALIGNMENT);
    for (uint32_t i = 0; span.bytes && i < count; i++)
        ((uint64_t *)span.bytes)[i] =
            bind_point_knows_set(point, i) ? places_of_set(commands, &point->sets[i]) : 0;
    return span.bytes ? span.address : 0;
}
