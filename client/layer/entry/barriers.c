/* Barriers and events in command buffers: their order for `hazard`, and their discards for
 * `uninit`. */
#include "client/layer/record/barriers.h"
#include "client/layer/record/shadow_fills.h"
#include "client/layer/shaders/checked_variants.h"
#include "handles.h"

/* The two versions of a barrier differ only in their masks. */
#define DISCARD(commands, barriers, count)                                                         \
    do {                                                                                           \
        struct fills fills = { .commands = (commands) };                                           \
        for (uint32_t k = 0; k < (count); k++)                                                     \
            if ((barriers)[k].oldLayout == VK_IMAGE_LAYOUT_UNDEFINED &&                            \
                (barriers)[k].newLayout != VK_IMAGE_LAYOUT_UNDEFINED)                              \
                fills_discard(&fills, (barriers)[k].image, &(barriers)[k].subresourceRange);       \
        fills_end(&fills);                                                                         \
    } while (0)

void hook_CmdPipelineBarrier(VkCommandBuffer handle, VkPipelineStageFlags from,
                             VkPipelineStageFlags to, VkDependencyFlags flags,
                             uint32_t memory_count, const VkMemoryBarrier *memory,
                             uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
                             uint32_t image_count, const VkImageMemoryBarrier *images)
{
    struct command_buffer *commands = command_buffer_of(handle);
    const struct old_barriers all = { from,        to,     memory_count, buffer_count,
                                      image_count, memory, buffers,      images };
    if (steps_add(commands, STEP_COMMAND, "vkCmdPipelineBarrier"))
        barriers_add_old(commands, &all, true);
    commands->next->CmdPipelineBarrier(handle, from, to, flags, memory_count, memory, buffer_count,
                                       buffers, image_count, images);
    DISCARD(commands, images, image_count);
}

/* Checks read descriptors as any other memory, which the program's barrier need not allow for.
 * Vulkan lets an event be waited for inside a render pass, but not this barrier stand there. */
static void show_descriptors(const struct command_buffer *commands, const VkDependencyInfo *info)
{
    if (!commands->recorder->state->catalogue || !commands->can_compute || commands->is_in_pass)
        return;
    VkAccessFlags2 reads = 0;
    for (uint32_t i = 0; i < info->memoryBarrierCount; i++)
        reads |= info->pMemoryBarriers[i].dstAccessMask;
    for (uint32_t i = 0; i < info->bufferMemoryBarrierCount; i++)
        reads |= info->pBufferMemoryBarriers[i].dstAccessMask;

    if (reads & (VK_ACCESS_2_DESCRIPTOR_BUFFER_READ_BIT_EXT | ACCESS_HEAP_READS))
        gpu_record_barrier(commands->bindings.target.gpu, commands->bindings.target.handle,
                           VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
                           VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_SHADER_READ_BIT);
}

void hook_CmdPipelineBarrier2(VkCommandBuffer handle, const VkDependencyInfo *info)
{
    struct command_buffer *commands = command_buffer_of(handle);
    if (steps_add(commands, STEP_COMMAND, "vkCmdPipelineBarrier2"))
        barriers_add(commands, info);
    commands->next->CmdPipelineBarrier2(handle, info);
    show_descriptors(commands, info);
    DISCARD(commands, info->pImageMemoryBarriers, info->imageMemoryBarrierCount);
}

static bool add_event(struct command_buffer *commands, enum step_kind kind, const char *name,
                      VkEvent event)
{
    struct step *step = steps_add(commands, kind, name);
    if (step)
        step->event = KEY(event);
    return step;
}

void hook_CmdSetEvent(VkCommandBuffer handle, VkEvent event, VkPipelineStageFlags stages)
{
    struct command_buffer *commands = command_buffer_of(handle);
    if (add_event(commands, STEP_SET_EVENT, "vkCmdSetEvent", event))
        steps_add_dependency(commands,
                             dependency_of((struct masks){ .src_stages = stages }, everywhere));
    commands->next->CmdSetEvent(handle, event, stages);
}

/* Its transitions are those of the wait. */
void hook_CmdSetEvent2(VkCommandBuffer handle, VkEvent event, const VkDependencyInfo *info)
{
    struct command_buffer *commands = command_buffer_of(handle);
    if (add_event(commands, STEP_SET_EVENT, "vkCmdSetEvent2", event)) {
        barriers_add(commands, info);
        commands->recording->last_step->accesses = NULL;
    }
    commands->next->CmdSetEvent2(handle, event, info);
}

static void note_wait(VkCommandBuffer handle, VkPipelineStageFlags2 from)
{
    if (from & VK_PIPELINE_STAGE_2_HOST_BIT)
        checked_variants_make_ahead(&device_of(handle)->instrumenter);
}

static void note_waits(VkCommandBuffer handle, const VkDependencyInfo *info)
{
    for (uint32_t i = 0; i < info->memoryBarrierCount; i++)
        note_wait(handle, info->pMemoryBarriers[i].srcStageMask);
    for (uint32_t i = 0; i < info->bufferMemoryBarrierCount; i++)
        note_wait(handle, info->pBufferMemoryBarriers[i].srcStageMask);
    for (uint32_t i = 0; i < info->imageMemoryBarrierCount; i++)
        note_wait(handle, info->pImageMemoryBarriers[i].srcStageMask);
}

void hook_CmdWaitEvents(VkCommandBuffer handle, uint32_t count, const VkEvent *events,
                        VkPipelineStageFlags from, VkPipelineStageFlags to, uint32_t memory_count,
                        const VkMemoryBarrier *memory, uint32_t buffer_count,
                        const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                        const VkImageMemoryBarrier *images)
{
    struct command_buffer *commands = command_buffer_of(handle);
    const struct old_barriers all = { from,        to,     memory_count, buffer_count,
                                      image_count, memory, buffers,      images };
    for (uint32_t i = 0;
         i < count && add_event(commands, STEP_WAIT_EVENT, "vkCmdWaitEvents", events[i]); i++)
        barriers_add_old(commands, &all, count == 1);
    note_wait(handle, from);
    commands->next->CmdWaitEvents(handle, count, events, from, to, memory_count, memory,
                                  buffer_count, buffers, image_count, images);
    DISCARD(commands, images, image_count);
}

void hook_CmdWaitEvents2(VkCommandBuffer handle, uint32_t count, const VkEvent *events,
                         const VkDependencyInfo *infos)
{
    struct command_buffer *commands = command_buffer_of(handle);
    for (uint32_t i = 0;
         i < count && add_event(commands, STEP_WAIT_EVENT, "vkCmdWaitEvents2", events[i]); i++)
        barriers_add(commands, &infos[i]);
    commands->next->CmdWaitEvents2(handle, count, events, infos);
    for (uint32_t i = 0; i < count; i++) {
        note_waits(handle, &infos[i]);
        show_descriptors(commands, &infos[i]);
        DISCARD(commands, infos[i].pImageMemoryBarriers, infos[i].imageMemoryBarrierCount);
    }
}
