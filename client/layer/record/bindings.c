#include "bindings.h"

#include "client/layer/state/buffer_ranges.h"
#include "client/layer/vk/chain.h"
#include "common/macros.h"

#include <stdlib.h>
#include <string.h>

struct held_layout {
    struct held_layout *next;
    struct layout *layout;
};

static void end_sets(struct bindings *bindings)
{
    bindings->buffer_count = 0;
    bindings->buffers_are_dirty = false;
    for (size_t i = 0; i < POINT_COUNT; i++) {
        bindings->points[i].wanted = bindings->points[i].bound = (struct set_state){ 0 };
        bindings->points[i].pushed = NULL;
        bindings->push_constants[i].written = bindings->push_constants[i].dirty = 0;
    }
}

/* The heaps stay bound, for secondaries that inherit them. */
void bindings_invalidate(struct bindings *bindings)
{
    end_sets(bindings);
    bindings->heaps.data_end = 0;
    bindings->heaps.written = 0;
}

void bindings_enter_heaps(struct bindings *bindings)
{
    if (!bindings->heaps.are_wanted)
        end_sets(bindings);
    bindings->heaps.are_wanted = true;
}

void bindings_reset(struct bindings *bindings)
{
    end_sets(bindings);
    heap_bindings_reset(&bindings->heaps);
    for (size_t i = 0; i < POINT_COUNT; i++)
        memset(&bindings->points[i], 0, offsetof(struct bind_point, pushed_sets));
    for (; bindings->held_layouts; bindings->held_layouts = bindings->held_layouts->next)
        object_release(bindings->held_layouts->layout);
    memset(bindings->recent_layouts, 0, sizeof(bindings->recent_layouts));
    bindings->out_of_memory = false;
    spvd_arena_reset(&bindings->arena);
}

void bindings_finish(struct bindings *bindings)
{
    bindings_reset(bindings);
    for (size_t i = 0; i < POINT_COUNT; i++) {
        pushed_sets_free(bindings->points[i].pushed_sets);
        free(bindings->push_constants[i].values);
    }
    free(bindings->heaps.data);
    spvd_arena_free(&bindings->arena);
}

static void *keep(struct bindings *bindings, const void *array, size_t count, size_t size)
{
    void *copy = copy_array(&bindings->arena, array, count, 0, size);
    bindings->out_of_memory |= !copy;
    return copy;
}

const struct layout *bindings_hold_layout(struct bindings *bindings, struct table *layouts,
                                          VkPipelineLayout handle)
{
    const struct layout **recent =
        &bindings->recent_layouts[table_spread(KEY(handle)) % RECENT_LAYOUTS];
    if (*recent && layout_handle(*recent) == handle)
        return *recent;
    const struct held_layout wanted = { bindings->held_layouts, table_find(layouts, KEY(handle)) };
    struct held_layout *held = wanted.layout ? keep(bindings, &wanted, 1, sizeof(wanted)) : NULL;
    if (!held)
        return NULL;
    bindings->held_layouts = held;
    return *recent = object_retain(held->layout);
}

void bind_point_record_pipeline(struct bind_point *point, struct executable *pipeline)
{
    point->given = pipeline;
    bind_point_record_variant(point, pipeline);
}

void bind_point_record_variant(struct bind_point *point, struct executable *pipeline)
{
    point->executable = point->executables[0] = pipeline;
    point->executable_count = 1;
    point->is_displaced = false;
    point->variant = VARIANT_OWN;
    point->interfaces = pipeline ? &pipeline->interfaces : NULL;
}

/* The stages of a draw have equal push ranges, but with independent sets each knows only its own.
 */
void bind_point_record_shader(struct bind_point *point, VkShaderStageFlagBits stage,
                              struct executable *shader)
{
    if (point->executable_count != SHADER_OBJECT_STAGES)
        memset(point->executables, 0, sizeof(point->executables));
    point->executable_count = SHADER_OBJECT_STAGES;
    point->executable = point->given = NULL;
    point->is_displaced = false;
    point->variant = VARIANT_OWN;
    point->interfaces = &point->merged_interfaces;
    point->merged_interfaces.count = point->merged_interfaces.used = 0;
    for (size_t i = 0; i < SHADER_OBJECT_STAGES; i++) {
        struct executable *executable = point->executables[i] =
            stage == 1U << i ? shader : point->executables[i];
        if (!executable)
            continue;
        layout_interface_merge(&point->merged_interfaces, &executable->interfaces);
        if (!point->executable || executable->needs_root)
            point->executable = executable;
    }
}

struct stage_interface bind_point_stages(const struct bind_point *point)
{
    struct stage_interface all = { 0 };
    for (uint32_t i = 0; i < point->executable_count; i++) {
        if (!point->executables[i])
            continue;
        stage_interface_merge(&all, &point->executables[i]->stages);
        all.stages |= point->executable_count > 1 ? 1U << i : 0;
    }
    return all;
}

bool bind_point_is_skipped(const struct bind_point *point)
{
    bool is_skipped = true;
    for (uint32_t i = 0; i < point->executable_count; i++)
        if (point->executables[i] && point->executables[i]->needs_root)
            is_skipped &= point->executables[i]->skipped;
    return is_skipped;
}

/* Binding a set disturbs every other from the first at which the layouts are not compatible, unless
 * that comes after it. */
static void set_state_bind(struct set_state *state, const struct layout *layout, uint32_t index,
                           bool is_valid)
{
    uint32_t compatible = state->layout == layout ? state->count : 0;
    while (compatible < state->count && compatible <= index &&
           state->layout->set_keys[compatible] == layout->set_keys[compatible])
        compatible++;
    if (compatible <= index)
        *state = (struct set_state){ layout, index + 1, state->valid & ((1U << compatible) - 1) };
    state->valid = (state->valid & ~(1U << index)) | (uint32_t)is_valid << index;
}

static void flush_buffers(struct bindings *bindings)
{
    if (bindings->buffers_are_dirty)
        bindings->target.gpu->next.CmdBindDescriptorBuffersEXT(
            bindings->target.handle, bindings->buffer_count, bindings->buffers);
    bindings->buffers_are_dirty = false;
}

void bindings_record_set(struct bindings *bindings, unsigned points, const struct layout *layout,
                         uint32_t index, const struct set_binding *set)
{
    bindings_leave_heaps(bindings);
    if (!layout || index >= SPVD_MAX_SETS)
        return;
    /* The program's call, which comes next, is valid only while its buffers are bound. */
    if (layout->has_descriptor_buffers)
        flush_buffers(bindings);
    while (points) {
        struct bind_point *point = &bindings->points[take_bit(&points)];
        set_state_bind(&point->wanted, layout, index, set);
        set_state_bind(&point->bound, layout, index, set);
        point->filled = (point->filled & ~(1U << index)) | (set ? 1U << index : 0);
        point->snapshot = NULL;
        if (point->pushed_index == index)
            point->pushed = NULL;
        if (!set)
            continue;
        point->sets[index] = *set;
        if (set->offset_count > 0)
            point->sets[index].offsets =
                keep(bindings, set->offsets, set->offset_count, sizeof(uint32_t));
    }
}

struct pushed_set *bindings_record_push(struct bindings *bindings, enum point which,
                                        const struct layout *layout, uint32_t index)
{
    const struct set_interface *interface =
        layout && index < layout->interfaces.count ? layout->interfaces.at[index] : NULL;
    if (!interface)
        return NULL;
    struct bind_point *point = &bindings->points[which];
    struct pushed_set *set = point->pushed;
    bool adds =
        set && point->pushed_index == index && point->sets[index].seen.interface == interface;
    uint32_t dirty = point->wanted.valid & ~point->bound.valid;
    bindings_record_set(bindings, 1U << which, layout, index,
                        &(struct set_binding){ .seen.interface = interface, .source = SET_PUSHED });
    /* The driver still lacks the descriptors of the earlier pushes. */
    if (adds)
        point->bound.valid &= ~(dirty & 1U << index);
    point->pushed = adds ? set : pushed_set_begin(&point->pushed_sets, interface);
    point->pushed_index = index;
    bindings->out_of_memory |= !point->pushed;
    return point->pushed;
}

/* Puts a copy of the given chain's struct of that type, if it has one, in front of *copies. */
static void keep_link(struct bindings *bindings, const void *given, VkStructureType type,
                      size_t size, void **copies)
{
    const void *found = chain_find(given, type);
    VkBaseOutStructure *copy = found ? keep(bindings, found, 1, size) : NULL;
    if (copy) {
        copy->pNext = *copies;
        *copies = copy;
    }
}

void bindings_record_buffers(struct bindings *bindings, struct state *state, uint32_t count,
                             const VkDescriptorBufferBindingInfoEXT *buffers)
{
    VkDescriptorBufferBindingInfoEXT *copies = keep(bindings, buffers, count, sizeof(*buffers));
    uint64_t *sizes = spvd_arena_alloc(&bindings->arena, count + 1, sizeof(*sizes));
    bindings->out_of_memory |= !sizes;
    bindings_leave_heaps(bindings);
    count = copies && sizes ? count : 0;
    for (uint32_t i = 0; i < count; i++) {
        sizes[i] = buffer_range_at(state, buffers[i].address, VK_WHOLE_SIZE).size;
        void *chain = NULL;
        keep_link(bindings, buffers[i].pNext, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO,
                  sizeof(VkBufferUsageFlags2CreateInfo), &chain);
        keep_link(bindings, buffers[i].pNext,
                  VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_PUSH_DESCRIPTOR_BUFFER_HANDLE_EXT,
                  sizeof(VkDescriptorBufferBindingPushDescriptorBufferHandleEXT), &chain);
        copies[i].pNext = chain;
    }
    bindings->buffers = copies;
    bindings->buffer_sizes = sizes;
    bindings->buffer_count = count;
    bindings->buffers_are_dirty = false;
    /* This ends the offsets into the earlier buffers, at every bind point. */
    for (struct bind_point *point = bindings->points; point < bindings->points + POINT_COUNT;
         point++) {
        for (unsigned valid = point->wanted.valid; valid;) {
            unsigned index = take_bit(&valid);
            if (point->sets[index].source == SET_IN_BUFFER)
                point->wanted.valid &= ~(1U << index);
        }
    }
}

static void flush_set(struct bindings *bindings, enum point which, uint32_t index)
{
    const struct command_target *target = &bindings->target;
    struct bind_point *point = &bindings->points[which];
    const struct set_binding *set = &point->sets[index];
    const struct layout *layout = point->wanted.layout;
    VkPipelineBindPoint bind_point = vulkan_bind_point(which);
    if (layout->has_descriptor_buffers)
        flush_buffers(bindings);
    if (set->source == SET_ALLOCATED)
        target->gpu->next.CmdBindDescriptorSets(target->handle, bind_point, layout_handle(layout),
                                                index, 1, &set->seen.handle, set->offset_count,
                                                set->offsets);
    else if (set->source == SET_IN_BUFFER)
        target->gpu->next.CmdSetDescriptorBufferOffsetsEXT(target->handle, bind_point,
                                                           layout_handle(layout), index, 1,
                                                           &set->buffer_index, &set->buffer_offset);
    else if (set->source == SET_OF_SAMPLERS)
        target->gpu->next.CmdBindDescriptorBufferEmbeddedSamplersEXT(target->handle, bind_point,
                                                                     layout_handle(layout), index);
    else if (point->pushed && point->pushed_index == index)
        bindings->out_of_memory |=
            !pushed_set_replay(point->pushed, target, bind_point, layout_handle(layout), index);
    set_state_bind(&point->bound, layout, index, true);
}

/* Push data ends all that is not of heaps, and push constants end all that is. */
static void push_address(struct bindings *bindings, bool as_data, uint32_t offset, uint64_t address)
{
    if (!as_data) {
        push_constants_emit(bindings->push_constants, &bindings->target, offset, sizeof(address),
                            &address);
        heap_bindings_lose(&bindings->heaps);
        return;
    }
    heap_bindings_emit(&bindings->heaps, &bindings->target, offset, address);
    bindings->buffers_are_dirty = bindings->buffer_count > 0;
    for (size_t i = 0; i < POINT_COUNT; i++) {
        bindings->points[i].bound.valid = 0;
        bindings->push_constants[i].dirty = bindings->push_constants[i].written;
    }
}

void bindings_displace(struct bindings *bindings, VkPipeline pipeline, uint32_t offset,
                       uint64_t address)
{
    const struct command_target *target = &bindings->target;
    target->gpu->next.CmdBindPipeline(target->handle, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    push_address(bindings, bindings->heaps.are_wanted, offset, address);
    bindings->points[POINT_COMPUTE].is_displaced = true;
}

void bindings_restore(struct bindings *bindings)
{
    const struct command_target *target = &bindings->target;
    struct bind_point *point = &bindings->points[POINT_COMPUTE];
    if (!point->is_displaced || !point->executable)
        return;
    point->is_displaced = false;
    const uint64_t handle = point->executable->object.handle;
    if (point->executable_count == SHADER_OBJECT_STAGES)
        target->gpu->next.CmdBindShadersEXT(target->handle, 1,
                                            &(VkShaderStageFlagBits){ VK_SHADER_STAGE_COMPUTE_BIT },
                                            &(VkShaderEXT){ (VkShaderEXT)handle });
    else
        target->gpu->next.CmdBindPipeline(target->handle, VK_PIPELINE_BIND_POINT_COMPUTE,
                                          (VkPipeline)handle);
}

void bindings_flush(struct bindings *bindings, enum point which, bool gets_root)
{
    const struct bind_point *point = &bindings->points[which];
    if (point->executable->layout->uses_heaps) {
        heap_bindings_flush(&bindings->heaps, &bindings->target, !gets_root);
        return;
    }
    for (unsigned dirty = point->wanted.valid & ~point->bound.valid;
         dirty && !bindings->out_of_memory;) {
        unsigned index = take_bit(&dirty);
        const struct set_interface *needed =
            index < point->interfaces->count ? point->interfaces->at[index] : NULL;
        if (needed && needed->is_for_buffers == point->wanted.layout->has_descriptor_buffers)
            flush_set(bindings, which, index);
    }
    push_constants_flush(bindings->push_constants, &bindings->target, which,
                         point->executable->layout->push_words[which]);
}

void bindings_bind_root(struct bindings *bindings, enum point which, struct span root)
{
    const struct command_target *target = &bindings->target;
    const struct layout *layout = bindings->points[which].executable->layout;
    if (!layout->has_root_set) {
        push_address(bindings, layout->uses_heaps, (uint32_t)layout->root_offsets[which],
                     root.address);
        return;
    }
    heap_bindings_lose(&bindings->heaps);
    uint32_t offset = span_offset(root);
    target->gpu->next.CmdBindDescriptorSets(target->handle, vulkan_bind_point(which),
                                            layout_handle(layout), target->gpu->root_set, 1,
                                            &root.chunk->root_set, 1, &offset);
    set_state_bind(&bindings->points[which].bound, layout, target->gpu->root_set, false);
    /* Any set unbinds the descriptor buffers, and with them their sets at every bind point. */
    bindings->buffers_are_dirty = bindings->buffer_count > 0;
    for (struct bind_point *point = bindings->points; point < bindings->points + POINT_COUNT;
         point++)
        if (point->bound.layout && point->bound.layout->has_descriptor_buffers)
            point->bound.valid = 0;
}
