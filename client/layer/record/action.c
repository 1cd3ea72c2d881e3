#include "action.h"

#include "client/layer/report/unchecked.h"
#include "client/run/settings.h"
#include "command_state.h"
#include "discards.h"
#include "roots.h"
#include "steps.h"

#include "common/needs.h"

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

/* The span is empty if memory ran out. */
static struct span add_action(struct command_buffer *commands, struct bind_point *point,
                              const char *name, enum action_kind kind)
{
    struct recording *recording = command_buffer_recording(commands);
    const bool uses_heaps = point->executable->layout->uses_heaps;
    if (!recording || (!uses_heaps && !take_snapshot(recording, point)))
        return (struct span){ 0 };
    const bool is_skipped = bind_point_is_skipped(point);
    struct span span = root_create(commands, point, !is_skipped);
    struct action *action = span.bytes ? recording_add_action(recording) : NULL;
    if (!action)
        return (struct span){ 0 };
    *action = (struct action){
        .name = name,
        .label = commands->label,
        .recorded = stack_capture(),
        .sets = point->snapshot,
        .executable = kind == ACTION_SWITCHING ? 0 : executable_handle(point->executable),
        .root = span.bytes,
        .number = commands->action_count,
        .set_count = uses_heaps ? 0 : (uint8_t)point->interfaces->count,
        .uses_heaps = uses_heaps,
        .is_verified = commands->is_verified,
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
    if (!point->executable->was_used)
        executable_count_first_use(point->executable, is_skipped);

    struct spvd_root *root = span.bytes;
    root->command = recording->action_count - 1;
    recording->checked_count++;
    root->output = recording->output_address;
    root->command_state = command_state_publish(commands, point, action, checks);
    /* The invocations of several dispatches would be taken for those of one. */
    if (commands->is_generating && settings.finds_races && !is_skipped) {
        root->disabled = SPVD_CHECK_RACE;
        count_unchecked(UNCHECKED_DETAILS, "races are not looked for in generated commands", 1);
    }
    if (commands->is_generating && checks & SPVD_CHECK_HAZARD)
        count_unchecked(UNCHECKED_DETAILS, "hazards are not looked for in generated commands", 1);
    if (recording->last_step && checks & SPVD_CHECK_HAZARD && action->state)
        recording->last_step->action = recording->action_count - 1;
    return span;
}

/* A command that runs without checks may hang like any other. */
static void add_unchecked_action(struct command_buffer *commands, const struct bind_point *point,
                                 const char *name, enum action_kind kind)
{
    struct recording *recording = command_buffer_recording(commands);
    struct action *action = recording ? recording_add_action(recording) : NULL;
    commands->bindings.out_of_memory |= !action;
    if (action)
        *action = (struct action){
            .name = name,
            .label = commands->label,
            .recorded = stack_capture(),
            .executable = point->executable && kind != ACTION_SWITCHING
                              ? executable_handle(point->executable)
                              : 0,
            .number = commands->action_count,
            .of_shader_objects = point->executable_count > 1,
        };
}

static bool hides_stores(const struct command_buffer *commands, const struct bind_point *point)
{
    bool hides = commands->is_generating || !point->executable ||
                 (point->executable->needs_root && bind_point_is_skipped(point));
    for (uint32_t i = 0; i < point->executable_count; i++)
        hides |= point->executables[i] && point->executables[i]->stages.has_unchecked;
    return hides;
}

/* Whether a stage that goes unchecked may read the push data that a root would replace. */
static bool must_run_plain(const struct command_buffer *commands, const struct bind_point *point)
{
    const struct layout *layout = point->executable->layout;
    return layout->uses_heaps &&
           (commands->generates_root_bytes ||
            heap_bindings_fill_root_bytes(&commands->bindings.heaps, layout->gpu)) &&
           bind_point_stages(point).has_unchecked;
}

bool before_action(struct command_buffer *commands, enum point which, const char *name,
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
    const bool needs_root = point->executable && point->executable->needs_root;
    const bool is_plain = needs_root && must_run_plain(commands, point);
    if (is_plain)
        count_unchecked(UNCHECKED_COMMANDS,
                        "one of a command's stages may read the last 8 bytes of push data", 1);
    if (which == POINT_GRAPHICS)
        draws_choose_plain(bindings, is_plain);
    if (point->executable && point->executable->layout)
        bindings_flush(bindings, which, needs_root && !is_plain);
    if (needs_root && !is_plain) {
        if (kind == ACTION_PREPROCESSED)
            count_unchecked(UNCHECKED_COMMANDS, "generated commands were preprocessed", 1);
        struct span root = kind >= ACTION_PREPROCESSING
                               ? root_find_disabled(commands->recorder, point->interfaces)
                               : add_action(commands, point, name, kind);
        if (root.bytes)
            bindings_bind_root(bindings, which, root);
        bindings->out_of_memory |= !root.bytes;
    }
    if (settings.stall_ms && kind != ACTION_PREPROCESSING &&
        (!needs_root || is_plain || kind == ACTION_PREPROCESSED))
        add_unchecked_action(commands, point, name, kind);
    commands->action_count += kind != ACTION_PREPROCESSING;
    return needs_root && !is_plain;
}

/* The probe has reported for every stage, so the draw gets a root that guards, and whose records
 * nobody reads. */
void after_probe(struct command_buffer *commands)
{
    struct bindings *bindings = &commands->bindings;
    const struct bind_point *point = &bindings->points[POINT_GRAPHICS];
    draws_end_probe(&commands->draws, bindings);
    const struct span span = root_create(commands, point, true);
    bindings->out_of_memory |= !span.bytes;
    if (!span.bytes)
        return;
    ((struct spvd_root *)span.bytes)->disabled = ~spvd_checks_needing(SPVD_NEEDS_FAULTS);
    bindings_bind_root(bindings, POINT_GRAPHICS, span);
}
