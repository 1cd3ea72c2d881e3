/* Makes the program's pushes match the merged range. Such a push reaches every stage, as does the
 * root's, so what it overwrites for another bind point is pushed again before that is used. */
#include "commands.h"
#include "common/macros.h"

#include <stdlib.h>
#include <string.h>

void push_to_all_stages(struct command_buffer *commands, uint32_t offset, uint32_t size,
                        const void *values)
{
    struct device *device = commands->device;
    device->next.CmdPushConstants(commands->handle, device->push_root_layout,
                                  device->merged_range.stageFlags, offset, size, values);
    for (size_t i = 0; i < POINT_COUNT; i++) {
        struct pushes *pushes = &commands->points[i].pushes;
        pushes->merged_lost |= offset < pushes->merged_end;
        pushes->own_lost |= pushes->own_count > 0;
    }
}

static void replay_own(struct command_buffer *commands, const struct bind_point *point)
{
    const struct pushes *pushes = &point->pushes;
    for (const VkPushConstantRange *r = pushes->own; r < pushes->own + pushes->own_count; r++)
        commands->device->next.CmdPushConstants(commands->handle, pushes->own_layout, r->stageFlags,
                                                r->offset, r->size, point->push_values + r->offset);
    /* Some drivers keep one copy for all stages. */
    for (size_t i = 0; i < POINT_COUNT; i++) {
        struct pushes *other = &commands->points[i].pushes;
        other->merged_lost = other->merged_end > 0;
        other->own_lost = other != pushes && other->own_count > 0;
    }
}

void restore_push_constants(struct command_buffer *commands, struct bind_point *point)
{
    struct pushes *pushes = &point->pushes;
    if (point->program->layout.place == ROOT_IN_PUSH_CONSTANTS) {
        if (pushes->merged_lost)
            push_to_all_stages(commands, 0, pushes->merged_end, point->push_values);
        pushes->merged_lost = false;
    } else if (pushes->own_lost) {
        replay_own(commands, point);
    }
}

static void add_own_range(struct pushes *pushes, VkPushConstantRange range)
{
    for (VkPushConstantRange *r = pushes->own; r < pushes->own + pushes->own_count; r++) {
        uint32_t end = r->offset + r->size, new_end = range.offset + range.size;
        if (r->stageFlags == range.stageFlags && range.offset <= end && r->offset <= new_end) {
            r->offset = MIN(range.offset, r->offset);
            r->size = MAX(new_end, end) - r->offset;
            return;
        }
    }
    /* The root lies at the very end, so the lowest range is the one to give up. */
    VkPushConstantRange *place = &pushes->own[0];
    if (pushes->own_count < MOST_PUSHES)
        place = &pushes->own[pushes->own_count++];
    else
        for (VkPushConstantRange *r = pushes->own; r < pushes->own + MOST_PUSHES; r++)
            place = r->offset < place->offset ? r : place;
    *place = range;
}

static void note_own_push(struct pushes *pushes, VkPipelineLayout layout, uint64_t identity,
                          VkPushConstantRange range)
{
    /* Values that were pushed with a compatible layout still count. */
    if (pushes->own_identity != identity)
        pushes->own_count = 0;
    pushes->own_layout = layout;
    pushes->own_identity = identity;
    add_own_range(pushes, range);
}

/* Returns the stages to push to. */
static VkShaderStageFlags follow_push(struct command_buffer *commands, VkPipelineLayout handle,
                                      VkPushConstantRange range, const void *values)
{
    struct device *device = commands->device;
    const struct layout *layout = FIND(device, OBJECT_PIPELINE_LAYOUT, handle);
    if (!layout || (uint64_t)range.offset + range.size > device->merged_range.size)
        return range.stageFlags;
    bool merged = layout->place == ROOT_IN_PUSH_CONSTANTS;
    uint32_t end = range.offset + range.size;
    for (enum point which = 0; which < POINT_COUNT; which++) {
        struct bind_point *point = &commands->points[which];
        struct pushes *pushes = &point->pushes;
        if (!stages_reach(range.stageFlags, which)) {
            pushes->merged_lost |= merged && range.offset < pushes->merged_end;
            pushes->own_lost |= merged && pushes->own_count > 0;
            continue;
        }
        if (!point->push_values && !(point->push_values = calloc(1, device->merged_range.size))) {
            commands->out_of_memory = true;
            continue;
        }
        if (merged) {
            pushes->merged_lost &= range.offset > 0 || end < pushes->merged_end;
            pushes->merged_end = MAX(pushes->merged_end, end);
        } else {
            note_own_push(pushes, handle, layout->push_identity, range);
        }
        memcpy(point->push_values + range.offset, values, range.size);
    }
    return merged ? device->merged_range.stageFlags : range.stageFlags;
}

static void CmdPushConstants(VkCommandBuffer handle, VkPipelineLayout layout,
                             VkShaderStageFlags stages, uint32_t offset, uint32_t size,
                             const void *values)
{
    struct command_buffer *commands = command_buffer_of(handle);
    stages = follow_push(commands, layout, (VkPushConstantRange){ stages, offset, size }, values);
    commands->device->next.CmdPushConstants(handle, layout, stages, offset, size, values);
}

static void CmdPushConstants2(VkCommandBuffer handle, const VkPushConstantsInfo *given)
{
    struct command_buffer *commands = command_buffer_of(handle);
    VkPushConstantsInfo info = *given;
    info.stageFlags =
        follow_push(commands, info.layout,
                    (VkPushConstantRange){ info.stageFlags, info.offset, info.size }, info.pValues);
    commands->device->next.CmdPushConstants2(handle, &info);
}

const struct hook push_constant_hooks[] = {
    HOOK(CmdPushConstants),
    HOOK(CmdPushConstants2),
    { 0 },
};
