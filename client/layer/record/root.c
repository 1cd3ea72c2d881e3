/* The work done for each draw: it takes no lock, and allocates only when a block is full. */
#include "root.h"

#include "client/layer/core/hash.h"

#include <string.h>

/* A set that is not bound, or does not fit the shaders' layout, passes every check. */
static uint64_t state_block(const struct bind_point *point, uint32_t index)
{
    const struct set_interface *interface = point->interfaces->at[index];
    if (!interface || interface->opaque)
        return interface ? interface->unchecked_states : 0;
    const struct set_binding *set = &point->sets[index];
    if (point->filled >> index & 1 && set->seen.interface == interface && set->address)
        return set->address;
    for (uint32_t i = 0; i < point->program_count; i++)
        if (point->programs[i])
            program_count_unknown_set(point->programs[i], index);
    return interface->unchecked_states;
}

/* Actions share what they saw until a set changes. */
static bool take_snapshot(struct recording *recording, struct heap *inputs,
                          struct bind_point *point)
{
    uint32_t count = point->interfaces->count;
    if (count == 0 || (point->snapshot && point->snapshot_count >= count))
        return true;
    struct set_binding *pushed = &point->sets[point->pushed_index];
    if (point->pushed && !pushed->address &&
        !(pushed->address = pushed_set_publish(point->pushed, recording, inputs, &pushed->seen)))
        return false;
    struct set_snapshot *sets = spvd_arena_alloc(&recording->arena, count, sizeof(*sets));
    for (uint32_t i = 0; sets && i < count; i++)
        sets[i] = point->filled >> i & 1 ? point->sets[i].seen : (struct set_snapshot){ 0 };
    point->snapshot = sets;
    point->snapshot_count = count;
    return sets;
}

/* Field by field, since copying a whole root from the stack takes longer. */
static struct spvd_root *start_root(struct span span, const struct root_fields *fields,
                                    bool is_disabled)
{
    struct spvd_root *root = span.bytes;
    root->self = span.address;
    root->command = 0;
    root->disabled = is_disabled ? UINT32_MAX : 0;
    root->output = fields->output;
    root->ranges = fields->ranges;
    root->scratch = fields->scratch;
    root->counters = fields->counters;
    root->loop_budget = fields->loop_budget;
    memset(root->reserved, 0, sizeof(root->reserved));
    return root;
}

struct span root_add_action(struct recording *recording, struct heap *inputs, size_t alignment,
                            struct bind_point *point, const struct root_fields *fields,
                            const struct action *action)
{
    uint32_t set_count = point->interfaces->count;
    if (!take_snapshot(recording, inputs, point))
        return (struct span){ 0 };
    struct span span = recording_allocate(inputs, recording, SPVD_ROOT_SIZE(set_count), alignment);
    struct action *added = span.bytes ? recording_add_action(recording) : NULL;
    if (!added)
        return (struct span){ 0 };
    *added = *action;
    added->sets = point->snapshot;
    added->set_count = (uint8_t)set_count;
    added->root = span.bytes;
    added->of_shader_objects = point->program_count > 1;
    for (uint32_t i = 0; i < point->program_count; i++) {
        const struct program *program = point->programs[i];
        if (program)
            recording_add_sites(recording, program->handle, program->site_count,
                                program->writes_log);
    }

    struct spvd_root *root = start_root(span, fields, point->program->skipped);
    root->command = recording->action_count - 1;
    for (uint32_t i = 0; i < set_count; i++)
        root->sets[i] = state_block(point, i);
    return span;
}

struct span root_find_disabled(struct table *roots, struct heap *inputs,
                               const struct layout_interface *interfaces,
                               const struct root_fields *fields)
{
    uint64_t sets[SPVD_MAX_SETS];
    for (uint32_t i = 0; i < interfaces->count; i++)
        sets[i] = interfaces->at[i] ? interfaces->at[i]->unchecked_states : 0;
    uint64_t key = hash_bytes(sets, interfaces->count * sizeof(*sets), 0);
    struct block *block = table_find(roots, key);
    if (!block && (block = heap_alloc(inputs, sizeof(struct spvd_root)))) {
        struct spvd_root *root =
            start_root((struct span){ block->bytes, block->address, NULL }, fields, true);
        memcpy(root->sets, sets, interfaces->count * sizeof(*sets));
        block = table_add(roots, key, block);
    }
    return block ? (struct span){ block->bytes, block->address, block->chunk } : (struct span){ 0 };
}
