/* Follows descriptor buffers and the sets in them, because binding the root's set unbinds them. */
#include "chain.h"
#include "commands.h"

static uint32_t sets_at_offsets(const struct bind_point *point)
{
    uint32_t sets = 0;
    for (uint32_t i = 0; i < SPVD_MAX_SETS && point->bound >> i; i++)
        sets |= (uint32_t)(point->sets[i].way == BOUND_AT_OFFSET) << i;
    return sets & point->bound;
}

void forget_descriptor_buffers(struct command_buffer *commands)
{
    for (size_t i = 0; i < POINT_COUNT; i++) {
        struct bind_point *point = &commands->points[i];
        uint32_t ended = sets_at_offsets(point);
        point->bound &= ~ended;
        point->disturbed &= ~ended;
    }
    commands->buffer_count = 0;
    commands->buffers_lost = false;
}

/* Binding the buffers again ends the offsets of every bind point. */
void lose_descriptor_buffers(struct command_buffer *commands)
{
    commands->buffers_lost = commands->buffer_count > 0;
    for (size_t i = 0; commands->buffers_lost && i < POINT_COUNT; i++)
        commands->points[i].disturbed |= sets_at_offsets(&commands->points[i]);
}

void restore_descriptor_buffers(struct command_buffer *commands)
{
    if (commands->buffers_lost)
        commands->device->next.CmdBindDescriptorBuffersEXT(commands->handle, commands->buffer_count,
                                                           commands->buffers);
    commands->buffers_lost = false;
}

/* Puts a copy of the given chain's struct of that type, if it has one, in front of *copies. */
static bool copy_extension(struct spvd_arena *arena, const void *given, VkStructureType type,
                           size_t size, void **copies)
{
    const void *found = chain_find(given, type);
    VkBaseOutStructure *copy = found ? copy_array(arena, found, 1, 0, size) : NULL;
    if (copy) {
        copy->pNext = *copies;
        *copies = copy;
    }
    return copy || !found;
}

static bool keep_buffers(struct command_buffer *commands, uint32_t count,
                         const VkDescriptorBufferBindingInfoEXT *given)
{
    struct recording *recording = command_buffer_recording(commands);
    VkDescriptorBufferBindingInfoEXT *copies =
        recording ? copy_array(&recording->arena, given, count, 0, sizeof(*given)) : NULL;
    for (uint32_t i = 0; copies && i < count; i++) {
        void *chain = NULL;
        if (!copy_extension(&recording->arena, given[i].pNext,
                            VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO,
                            sizeof(VkBufferUsageFlags2CreateInfo), &chain) ||
            !copy_extension(
                &recording->arena, given[i].pNext,
                VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_PUSH_DESCRIPTOR_BUFFER_HANDLE_EXT,
                sizeof(VkDescriptorBufferBindingPushDescriptorBufferHandleEXT), &chain))
            return false;
        copies[i].pNext = chain;
    }
    commands->buffers = copies;
    return copies;
}

/* NULL for a place that the layer does not follow. */
static struct bound_set *bind_opaque(struct command_buffer *commands, struct bind_point *point,
                                     VkPipelineLayout handle, uint32_t index, enum binding_way way)
{
    const struct layout *layout = FIND(commands->device, OBJECT_PIPELINE_LAYOUT, handle);
    restore_descriptor_buffers(commands);
    if (!point || !layout || index >= SPVD_MAX_SETS)
        return NULL;
    struct bound_set *bound = &point->sets[index];
    point->has_pushed &= point->pushed_index != index;
    point->disturbed &= ~(1U << index);
    point->bound |= 1U << index;
    point->snapshot = NULL;
    bound->seen = (struct seen_set){ .shape = layout->shapes[index] };
    bound->layout = handle;
    bound->way = way;
    return bound;
}

static void set_offsets(struct command_buffer *commands, struct bind_point *point,
                        const VkSetDescriptorBufferOffsetsInfoEXT *info)
{
    for (uint32_t i = 0; i < info->setCount; i++) {
        struct bound_set *bound =
            bind_opaque(commands, point, info->layout, info->firstSet + i, BOUND_AT_OFFSET);
        if (bound) {
            bound->buffer_index = info->pBufferIndices[i];
            bound->buffer_offset = info->pOffsets[i];
        }
    }
}

void bind_buffer_set_again(struct command_buffer *commands, enum point which, uint32_t index)
{
    const struct device_commands *vk = &commands->device->next;
    const struct bound_set *set = &commands->points[which].sets[index];
    restore_descriptor_buffers(commands);
    if (set->way == BOUND_AS_SAMPLERS)
        vk->CmdBindDescriptorBufferEmbeddedSamplersEXT(commands->handle, vulkan_bind_point(which),
                                                       set->layout, index);
    else
        vk->CmdSetDescriptorBufferOffsetsEXT(commands->handle, vulkan_bind_point(which),
                                             set->layout, index, 1, &set->buffer_index,
                                             &set->buffer_offset);
}

static void CmdBindDescriptorBuffersEXT(VkCommandBuffer handle, uint32_t count,
                                        const VkDescriptorBufferBindingInfoEXT *infos)
{
    struct command_buffer *commands = command_buffer_of(handle);
    forget_descriptor_buffers(commands);
    commands->buffer_count = keep_buffers(commands, count, infos) ? count : 0;
    commands->device->next.CmdBindDescriptorBuffersEXT(handle, count, infos);
}

static void CmdSetDescriptorBufferOffsetsEXT(VkCommandBuffer handle, VkPipelineBindPoint which,
                                             VkPipelineLayout layout, uint32_t first,
                                             uint32_t count, const uint32_t *indices,
                                             const VkDeviceSize *offsets)
{
    struct command_buffer *commands = command_buffer_of(handle);
    const VkSetDescriptorBufferOffsetsInfoEXT info = {
        .layout = layout,
        .firstSet = first,
        .setCount = count,
        .pBufferIndices = indices,
        .pOffsets = offsets,
    };
    set_offsets(commands, bind_point_of(commands, which), &info);
    commands->device->next.CmdSetDescriptorBufferOffsetsEXT(handle, which, layout, first, count,
                                                            indices, offsets);
}

static void CmdSetDescriptorBufferOffsets2EXT(VkCommandBuffer handle,
                                              const VkSetDescriptorBufferOffsetsInfoEXT *info)
{
    struct command_buffer *commands = command_buffer_of(handle);
    for (enum point point = 0; point < POINT_COUNT; point++)
        if (stages_reach(info->stageFlags, point))
            set_offsets(commands, &commands->points[point], info);
    commands->device->next.CmdSetDescriptorBufferOffsets2EXT(handle, info);
}

static void CmdBindDescriptorBufferEmbeddedSamplersEXT(VkCommandBuffer handle,
                                                       VkPipelineBindPoint which,
                                                       VkPipelineLayout layout, uint32_t set)
{
    struct command_buffer *commands = command_buffer_of(handle);
    bind_opaque(commands, bind_point_of(commands, which), layout, set, BOUND_AS_SAMPLERS);
    commands->device->next.CmdBindDescriptorBufferEmbeddedSamplersEXT(handle, which, layout, set);
}

static void CmdBindDescriptorBufferEmbeddedSamplers2EXT(
    VkCommandBuffer handle, const VkBindDescriptorBufferEmbeddedSamplersInfoEXT *info)
{
    struct command_buffer *commands = command_buffer_of(handle);
    for (enum point point = 0; point < POINT_COUNT; point++)
        if (stages_reach(info->stageFlags, point))
            bind_opaque(commands, &commands->points[point], info->layout, info->set,
                        BOUND_AS_SAMPLERS);
    commands->device->next.CmdBindDescriptorBufferEmbeddedSamplers2EXT(handle, info);
}

const struct hook descriptor_buffer_hooks[] = {
    HOOK(CmdBindDescriptorBuffersEXT),
    HOOK(CmdSetDescriptorBufferOffsetsEXT),
    HOOK(CmdSetDescriptorBufferOffsets2EXT),
    HOOK(CmdBindDescriptorBufferEmbeddedSamplersEXT),
    HOOK(CmdBindDescriptorBufferEmbeddedSamplers2EXT),
    { 0 },
};
