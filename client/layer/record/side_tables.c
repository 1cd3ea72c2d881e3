#include "side_tables.h"

#include "client/layer/state/catalogue.h"
#include "common/macros.h"

static uint64_t publish_pushed(struct command_buffer *commands, const struct set_snapshot *seen,
                               enum side_table which)
{
    const uint32_t count = interface_count_descriptors(seen->interface, 0);
    const struct span span = recording_allocate(
        commands->recording, side_table_size(which, (size_t)seen->interface->binding_count + count),
        SPVD_BLOCK_ALIGNMENT);
    for (uint32_t i = 0; span.bytes && i < count; i++) {
        const struct pushed_resource *pushed = &seen->pushed[i];
        const struct side_entry entry = { FIND(commands->recorder->state, pushed->kind,
                                               pushed->handle),
                                          pushed->place, pushed->state, pushed->lacked_traits };
        side_table_write(which, span.bytes, seen->interface->binding_count + i, &entry);
    }
    return span.address;
}

static bool takes_offset(const struct spvd_binding *binding)
{
    return binding->type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC ||
           binding->type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
}

/* A copy for one command. It cannot know what is written later. */
static uint64_t publish_with_offsets(struct recording *recording, const struct set *set,
                                     const uint32_t *offsets, enum side_table which)
{
    const struct set_interface *interface = set->interface;
    const struct span span = recording_allocate(
        recording,
        side_table_size(which, (size_t)interface->binding_count + set->descriptor_count + 1),
        SPVD_BLOCK_ALIGNMENT);
    for (uint32_t i = 0; span.bytes && i < interface->binding_count; i++) {
        const struct spvd_binding *binding = &interface->bindings[i];
        const bool is_known =
            !(binding->flags & VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT);
        const uint32_t first = interface->extras[i].first;
        const uint32_t end = MIN(first + spvd_binding_entries(binding), set->descriptor_count);
        for (uint32_t at = first; at < end; at++) {
            const struct descriptor *descriptor = &set->descriptors[at];
            const uint32_t offset = takes_offset(binding) ? *offsets++ : 0;
            const struct side_entry entry = {
                .resource = is_known ? descriptor->resource.resource : NULL,
                .place = is_known ? place_after(descriptor->place, offset) : SPVD_PLACE_UNKNOWN,
                .state = spvd_set_read(set->states, binding->binding, at - first),
            };
            side_table_write(which, span.bytes, interface->binding_count + at, &entry);
        }
    }
    return span.address;
}

/* Needs the state's lock. */
static uint64_t table_of_set(struct command_buffer *commands, const struct set_binding *bound,
                             enum side_table which)
{
    if (bound->seen.pushed)
        return publish_pushed(commands, &bound->seen, which);
    const struct set *set = FIND(commands->recorder->state, OBJECT_SET, bound->seen.handle);
    if (!set || set->serial != bound->seen.serial)
        return 0;
    if (set->interface->counts.dynamic_buffers == 0 || which == TABLE_OF_LACKED_TRAITS)
        return set->side_tables[which] ? set->side_tables[which]->address : 0;
    return bound->offsets ? publish_with_offsets(commands->recording, set, bound->offsets, which)
                          : 0;
}

uint64_t side_tables_publish(struct command_buffer *commands, const struct bind_point *point,
                             enum side_table which)
{
    struct state *state = commands->recorder->state;
    const uint32_t count = point->interfaces->count;
    const struct span span = recording_allocate(commands->recording, (count + 1) * sizeof(uint64_t),
                                                SPVD_BLOCK_ALIGNMENT);
    pthread_mutex_lock(&state->lock);
    for (uint32_t i = 0; span.bytes && i < count; i++) {
        const struct set_interface *interface = point->interfaces->at[i];
        ((uint64_t *)span.bytes)[i] =
            interface && interface->is_mapped ? catalogue_side_table(state->catalogue, which)
            : bind_point_knows_set(point, i)  ? table_of_set(commands, &point->sets[i], which)
                                              : 0;
    }
    pthread_mutex_unlock(&state->lock);
    return span.address;
}
