/* The work done for each draw: it takes no lock, and allocates only when a block is full. */
#include "root.h"

#include "common/macros.h"
#include "hash.h"
#include "unchecked.h"

#include <string.h>

/* The set that the shader will read there, or NULL if what is bound does not fit its layout. */
static const struct bound_set *usable_set(const struct bind_point *point, uint32_t index)
{
    const struct shape *shape = point->program->layout.shapes[index];
    const struct bound_set *set = &point->sets[index];
    return shape && !shape->opaque && (point->bound & 1U << index) && set->seen.shape == shape
               ? set
               : NULL;
}

static void count_unknown_set(const struct bind_point *point, uint32_t index)
{
    program_count_unknown_set(point->program, index);
    for (size_t i = 0; point->of_shader_objects && i < SHADER_OBJECT_STAGES; i++)
        if (point->objects[i])
            program_count_unknown_set(point->objects[i], index);
}

static void fill_root(const struct command_buffer *commands, const struct bind_point *point,
                      struct piece piece)
{
    const struct device *device = commands->device;
    const struct recording *recording = commands->recording;
    const struct layout *layout = &point->program->layout;
    struct spvd_root root;
    memset(&root, 0, SPVD_ROOT_SIZE(0));
    root.self = piece.address;
    root.command = recording->action_count - 1;
    root.disabled = point->program->skipped ? UINT32_MAX : 0;
    root.output = recording->output_address;
    root.ranges = device->ranges.head->address;
    root.scratch = device->scratch->address;
    root.counters = device->coverage.table_address;
    root.loop_budget = device->loop_budget;
    for (uint32_t i = 0; i < layout->set_count; i++) {
        const struct bound_set *set = usable_set(point, i);
        root.sets[i] = set ? set->address : layout->shapes[i] ? layout->shapes[i]->blank : 0;
        if (!set && layout->shapes[i] && !layout->shapes[i]->opaque)
            count_unknown_set(point, i);
    }
    memcpy(piece.bytes, &root, SPVD_ROOT_SIZE(layout->set_count));
}

static bool take_snapshot(struct recording *recording, struct bind_point *point)
{
    uint32_t count = point->program->layout.set_count;
    if (count == 0 || (point->snapshot && point->snapshot_count >= count))
        return true;
    struct seen_set *sets = spvd_arena_alloc(&recording->arena, count, sizeof(*sets));
    for (uint32_t i = 0; sets && i < count; i++)
        sets[i] = point->bound & 1U << i ? point->sets[i].seen : (struct seen_set){ 0 };
    point->snapshot = sets;
    point->snapshot_count = count;
    return sets;
}

static void bind_root_set(struct command_buffer *commands, enum point which, struct piece piece)
{
    struct bind_point *point = &commands->points[which];
    const struct layout *layout = &point->program->layout;
    uint32_t offset = (uint32_t)((char *)piece.bytes - piece.chunk->bytes);
    commands->device->next.CmdBindDescriptorSets(
        commands->handle, vulkan_bind_point(which), layout->twin->handle,
        root_set_index(commands->device), 1, &piece.chunk->root_set, 1, &offset);
    for (uint32_t i = 0; i < SPVD_MAX_SETS && point->bound >> i; i++)
        if ((point->bound & 1U << i) && !set_fits_program(commands->device, point, i))
            point->disturbed |= 1U << i;
    lose_descriptor_buffers(commands);
}

static void add_sites(struct recording *recording, const struct program *program)
{
    recording_add_sites(recording, program->handle, program->site_count, program->writes_log);
}

static void bind_root(struct command_buffer *commands, enum point which, struct piece piece)
{
    if (commands->points[which].program->layout.place == ROOT_IN_PUSH_CONSTANTS)
        push_to_all_stages(commands, root_push_offset(commands->device), sizeof(piece.address),
                           &piece.address);
    else
        bind_root_set(commands, which, piece);
}

static bool add_root(struct command_buffer *commands, enum point which, const char *name)
{
    struct device *device = commands->device;
    struct bind_point *point = &commands->points[which];
    const struct layout *layout = &point->program->layout;
    struct recording *recording = command_buffer_recording(commands);
    if (!recording ||
        (point->has_pushed && point->pushed_changed && !publish_pushed_set(commands, point)) ||
        !take_snapshot(recording, point))
        return false;

    bool pushed = layout->place == ROOT_IN_PUSH_CONSTANTS;
    size_t alignment =
        pushed ? SPVD_BLOCK_ALIGNMENT
               : (size_t)MAX(device->limits.minStorageBufferOffsetAlignment, SPVD_BLOCK_ALIGNMENT);
    struct piece piece =
        recording_carve(device, recording, SPVD_ROOT_SIZE(layout->set_count), alignment);
    struct action *action = piece.bytes ? recording_add_action(recording) : NULL;
    if (!action)
        return false;
    *action = (struct action){
        .name = name,
        .label = commands->label,
        .sets = point->snapshot,
        .program = point->program->handle,
        .root = piece.bytes,
        .number = commands->action_count,
        .set_count = (uint8_t)layout->set_count,
        .of_shader_objects = point->of_shader_objects,
    };
    fill_root(commands, point, piece);
    add_sites(recording, point->program);
    for (size_t i = 0; point->of_shader_objects && i < SHADER_OBJECT_STAGES; i++)
        if (point->objects[i])
            add_sites(recording, point->objects[i]);

    bind_root(commands, which, piece);
    return true;
}

/* It lasts as long as the device, so that any command buffer can give the same address. */
static const struct block *disabled_root(struct device *device, const struct layout *layout)
{
    struct spvd_root root = {
        .disabled = UINT32_MAX,
        .output = device->work.outputs.nowhere->address,
        .ranges = device->ranges.head->address,
        .scratch = device->scratch->address,
    };
    for (uint32_t i = 0; i < layout->set_count; i++)
        root.sets[i] = layout->shapes[i] ? layout->shapes[i]->blank : 0;
    uint64_t key = hash_bytes(&root, sizeof(root), 0);
    const struct block *known = table_find(&device->disabled_roots, key);
    struct block *block = known ? NULL : heap_alloc(&device->inputs, sizeof(root));
    if (!block)
        return known;
    root.self = block->address;
    root.counters = device->coverage.table_address;
    memcpy(block->bytes, &root, sizeof(root));
    return table_add(&device->disabled_roots, key, block);
}

/* Returns whether the bound shaders need a root. */
static bool restore_state(struct command_buffer *commands, enum point which)
{
    struct bind_point *point = &commands->points[which];
    if (!point->program)
        return false;
    if (point->disturbed)
        restore_sets(commands, which, point->program->layout.set_count);
    if (point->pushes.merged_lost || point->pushes.own_lost)
        restore_push_constants(commands, point);
    return point->program->needs_root;
}

const struct device_commands *before_action(VkCommandBuffer handle, enum point which,
                                            const char *name)
{
    struct command_buffer *commands = command_buffer_of(handle);
    if (restore_state(commands, which) && !add_root(commands, which, name))
        commands->out_of_memory = true;
    commands->action_count++;
    return &commands->device->next;
}

const struct device_commands *before_preprocessing(VkCommandBuffer handle, enum point which)
{
    struct command_buffer *commands = command_buffer_of(handle);
    if (restore_state(commands, which)) {
        const struct block *root =
            disabled_root(commands->device, &commands->points[which].program->layout);
        if (root)
            bind_root(commands, which, (struct piece){ root->bytes, root->address, root->chunk });
        commands->out_of_memory |= !root;
    }
    return &commands->device->next;
}

const struct device_commands *before_generated(VkCommandBuffer handle, enum point which,
                                               const char *name, bool is_preprocessed,
                                               bool switches_shaders)
{
    struct command_buffer *commands = command_buffer_of(handle);
    const struct program *program = commands->points[which].program;
    if (is_preprocessed) {
        if (program && program->needs_root)
            count_unchecked(GAP_COMMANDS, "generated commands were preprocessed");
        commands->action_count++;
        return before_preprocessing(handle, which);
    }
    before_action(handle, which, name);
    /* A report must not name the first pipeline for the fault of another. */
    if (switches_shaders && program && program->needs_root && !commands->out_of_memory)
        commands->recording->actions[commands->recording->action_count - 1].program = 0;
    return &commands->device->next;
}
