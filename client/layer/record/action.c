#include "action.h"

#include "client/layer/core/hash.h"
#include "client/layer/report/unchecked.h"
#include "client/run/settings.h"
#include "command_state.h"
#include "discards.h"
#include "steps.h"

#include "common/needs.h"

#include <string.h>

/* A set that is not bound, or does not fit the shaders' layout, passes every check. */
static uint64_t state_block(const struct bind_point *point, uint32_t index)
{
    const struct set_interface *interface = point->interfaces->at[index];
    if (!interface || interface->opaque)
        return interface ? interface->unchecked_states : 0;
    if (bind_point_knows_set(point, index))
        return point->sets[index].address;
    for (uint32_t i = 0; i < point->executable_count; i++)
        if (point->executables[i])
            executable_count_unknown_set(point->executables[i], index);
    return interface->unchecked_states;
}

/* Actions share what they saw until a set changes. */
static bool take_snapshot(struct recording *recording, struct bind_point *point)
{
    uint32_t count = point->interfaces->count;
    if (count == 0 || (point->snapshot && point->snapshot_count >= count))
        return true;
    struct set_binding *pushed = &point->sets[point->pushed_index];
    if (point->pushed && !pushed->address &&
        !(pushed->address = pushed_set_publish(point->pushed, recording, &pushed->seen)))
        return false;
    struct set_snapshot *sets = spvd_arena_alloc(&recording->arena, count, sizeof(*sets));
    for (uint32_t i = 0; sets && i < count; i++)
        sets[i] = point->filled >> i & 1 ? point->sets[i].seen : (struct set_snapshot){ 0 };
    point->snapshot = sets;
    point->snapshot_count = count;
    return sets;
}

static struct span allocate_root(struct recording *recording, const struct bind_point *point)
{
    const struct layout *layout = point->executable->layout;
    size_t alignment = SPVD_BLOCK_ALIGNMENT;
    if (layout->has_root_set)
        alignment = MAX(alignment, (size_t)layout->gpu->limits.minStorageBufferOffsetAlignment);
    return recording_allocate(recording, SPVD_ROOT_SIZE(point->interfaces->count), alignment);
}

/* Leaves the sets to the caller. The memory may be write-combined, so nothing reads it back. */
static struct spvd_root *start_root(const struct recorder *recorder, void *bytes, uint64_t address)
{
    struct spvd_root *root = memcpy(bytes, &recorder->common_root, SPVD_ROOT_SIZE(0));
    root->self = address;
    root->counters = *recorder->counters;
    return root;
}

static void give_states(struct spvd_root *root, const struct bind_point *point)
{
    for (uint32_t i = 0; i < point->interfaces->count; i++)
        root->sets[i] = state_block(point, i);
}

/* The states too, as SPVD_REQUEST_OFF_BY_STATES asks. */
static void disable_checks(struct spvd_root *root, const struct layout_interface *interfaces)
{
    root->disabled = UINT32_MAX;
    for (uint32_t i = 0; i < interfaces->count; i++)
        root->sets[i] = interfaces->at[i] ? interfaces->at[i]->unchecked_states : 0;
}

/* The span is empty if memory ran out. */
static struct span add_action(struct command_buffer *commands, struct bind_point *point,
                              const char *name, enum action_kind kind)
{
    struct recording *recording = command_buffer_recording(commands);
    if (!recording || !take_snapshot(recording, point))
        return (struct span){ 0 };
    uint32_t set_count = point->interfaces->count;
    struct span span = allocate_root(recording, point);
    struct action *action = span.bytes ? recording_add_action(recording) : NULL;
    if (!action)
        return (struct span){ 0 };
    *action = (struct action){
        .name = name,
        .label = commands->label,
        .sets = point->snapshot,
        .executable = kind == ACTION_SWITCHING ? 0 : point->executable->object.handle,
        .root = span.bytes,
        .number = commands->action_count,
        .set_count = (uint8_t)set_count,
        .of_shader_objects = point->executable_count > 1,
        .traces_rays = point == &commands->bindings.points[POINT_RAY_TRACING],
    };
    uint32_t checks = 0;
    for (uint32_t i = 0; i < point->executable_count; i++) {
        const struct executable *executable = point->executables[i];
        if (!executable || !executable->needs_root)
            continue;
        recording_add_sites(recording, executable->object.handle, executable->site_count,
                            executable->checks);
        checks |= executable->checks;
    }
    bool is_skipped = bind_point_is_skipped(point);
    if (!point->executable->was_used)
        executable_count_first_use(point->executable, is_skipped);

    struct spvd_root *root = start_root(commands->recorder, span.bytes, span.address);
    root->command = recording->action_count - 1;
    root->output = recording->output_address;
    root->command_state = command_state_publish(commands, point, action, checks);
    /* The invocations of several dispatches would be taken for those of one. */
    if (commands->is_generating && settings.finds_races) {
        root->disabled = SPVD_CHECK_RACE;
        count_unchecked(UNCHECKED_DETAILS, "races are not looked for in generated commands", 1);
    }
    if (commands->is_generating && checks & SPVD_CHECK_HAZARD)
        count_unchecked(UNCHECKED_DETAILS, "hazards are not looked for in generated commands", 1);
    if (recording->last_step && checks & SPVD_CHECK_HAZARD && action->state)
        recording->last_step->action = recording->action_count - 1;
    if (is_skipped)
        disable_checks(root, point->interfaces);
    else
        give_states(root, point);
    return span;
}

/* It turns every check off, and lasts as long as the device, so that any command buffer can give
 * the same address. */
static struct span find_disabled_root(struct recorder *recorder,
                                      const struct layout_interface *interfaces)
{
    struct spvd_root wanted;
    disable_checks(&wanted, interfaces);
    uint64_t key = hash_bytes(wanted.sets, interfaces->count * sizeof(*wanted.sets), 0);
    struct block *block = table_find(&recorder->disabled_roots, key);
    if (!block && (block = heap_alloc(&recorder->state->inputs, sizeof(struct spvd_root)))) {
        disable_checks(start_root(recorder, block->bytes, block->address), interfaces);
        block = table_add(&recorder->disabled_roots, key, block);
    }
    return block ? (struct span){ block->bytes, block->address, block->chunk } : (struct span){ 0 };
}

static bool hides_stores(const struct command_buffer *commands, const struct bind_point *point)
{
    bool hides = commands->is_generating || !point->executable ||
                 (point->executable->needs_root && bind_point_is_skipped(point));
    for (uint32_t i = 0; i < point->executable_count; i++)
        hides |= point->executables[i] && point->executables[i]->stages.hides_stores;
    return hides;
}

void before_action(struct command_buffer *commands, enum point which, const char *name,
                   enum action_kind kind)
{
    struct bindings *bindings = &commands->bindings;
    struct bind_point *point = &bindings->points[which];
    struct step *step =
        kind != ACTION_PREPROCESSING ? steps_add(commands, STEP_COMMAND, name) : NULL;
    if (step)
        step->is_action = true;
    discards_note_drawing(commands);
    if (commands->recorder->state->written.table && hides_stores(commands, point) &&
        command_buffer_recording(commands))
        commands->recording->hides_stores = true;
    if (which == POINT_COMPUTE)
        bindings_restore(bindings);
    if (point->executable && point->executable->layout)
        bindings_flush(bindings, which);
    if (point->executable && point->executable->needs_root) {
        if (kind == ACTION_PREPROCESSED)
            count_unchecked(UNCHECKED_COMMANDS, "generated commands were preprocessed", 1);
        struct span root = kind >= ACTION_PREPROCESSING
                               ? find_disabled_root(commands->recorder, point->interfaces)
                               : add_action(commands, point, name, kind);
        if (root.bytes)
            bindings_bind_root(bindings, which, root);
        bindings->out_of_memory |= !root.bytes;
    }
    commands->action_count += kind != ACTION_PREPROCESSING;
}

/* The probe has reported for every stage, so the draw gets a root that guards, and whose records
 * nobody reads. */
void after_probe(struct command_buffer *commands)
{
    struct bindings *bindings = &commands->bindings;
    const struct bind_point *point = &bindings->points[POINT_GRAPHICS];
    draws_end_probe(&commands->draws, bindings);
    struct span span =
        commands->recording ? allocate_root(commands->recording, point) : (struct span){ 0 };
    bindings->out_of_memory |= !span.bytes;
    if (!span.bytes)
        return;
    struct spvd_root *root = start_root(commands->recorder, span.bytes, span.address);
    root->disabled = ~spvd_checks_needing(SPVD_NEEDS_FAULTS);
    give_states(root, point);
    bindings_bind_root(bindings, POINT_GRAPHICS, span);
}
