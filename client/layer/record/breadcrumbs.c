#include "breadcrumbs.h"

#include "client/run/settings.h"

/* Runs that overlap would share the word. */
void breadcrumbs_begin(struct command_buffer *commands)
{
    const struct recorder *recorder = commands->recorder;
    const bool are_wanted =
        settings.stall_ms && (settings.leaves_breadcrumbs || recorder->state->gpu->is_cpu);
    commands->breadcrumbs = (struct breadcrumb_state){
        .are_on = are_wanted && recorder_is_prepared(recorder) && !commands->is_secondary &&
                  !commands->may_overlap_itself,
    };
}

/* The barriers make only the word available, so they hide none of the program's missing ones. */
static void record_count(const struct command_buffer *commands,
                         const struct breadcrumb_list *breadcrumbs)
{
    VkCommandBuffer handle = commands->bindings.target.handle;
    VkBufferMemoryBarrier word = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .buffer = breadcrumbs->word->chunk->buffer,
        .offset = block_offset(breadcrumbs->word),
        .size = sizeof(uint32_t),
    };
    commands->next->CmdPipelineBarrier(handle, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                       VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 1, &word, 0,
                                       NULL);
    commands->next->CmdFillBuffer(handle, word.buffer, word.offset, word.size, breadcrumbs->count);
    if (commands->recorder->state->gpu->is_cpu)
        return;
    /* On a GPU the next command could overtake the word, or leave it in a cache. */
    word.dstAccessMask = VK_ACCESS_HOST_READ_BIT;
    commands->next->CmdPipelineBarrier(handle, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT |
                                           VK_PIPELINE_STAGE_HOST_BIT,
                                       0, 0, NULL, 1, &word, 0, NULL);
}

static void leave(struct command_buffer *commands, bool precedes_lone_action)
{
    struct recording *recording = command_buffer_recording(commands);
    if (!recording)
        return;
    struct breadcrumb_list *breadcrumbs = &recording->breadcrumbs;
    if (!breadcrumbs->word)
        breadcrumbs->word = heap_alloc(recording->pool->outputs, LARGEST_ALIGNMENT);
    struct breadcrumb *crumb = spvd_arena_alloc(&recording->arena, 1, sizeof(*crumb));
    commands->bindings.out_of_memory |= !breadcrumbs->word || !crumb;
    if (!breadcrumbs->word || !crumb)
        return;
    *crumb = (struct breadcrumb){ NULL, recording->last_secondary, recording->action_count,
                                  precedes_lone_action };
    *(breadcrumbs->count++ ? &breadcrumbs->last->next : &breadcrumbs->first) = crumb;
    breadcrumbs->last = crumb;
    record_count(commands, breadcrumbs);
}

void breadcrumbs_before_action(struct command_buffer *commands, enum point point)
{
    struct breadcrumb_state *own = &commands->breadcrumbs;
    if (!own->are_on || commands->is_in_pass || point == POINT_GRAPHICS)
        return;
    own->is_in_action = true;
    leave(commands, true);
}

void breadcrumbs_after_action(struct command_buffer *commands)
{
    if (commands->breadcrumbs.is_in_action)
        leave(commands, false);
    commands->breadcrumbs.is_in_action = false;
}

/* Nothing may come between a render pass that is suspended and the one that resumes it. */
void breadcrumbs_before_pass(struct command_buffer *commands, VkRenderingFlags flags)
{
    if (commands->breadcrumbs.are_on && !(flags & VK_RENDERING_RESUMING_BIT))
        leave(commands, false);

    commands->breadcrumbs.suspends = flags & VK_RENDERING_SUSPENDING_BIT;
}

void breadcrumbs_after_pass(struct command_buffer *commands)
{
    if (commands->breadcrumbs.are_on && !commands->breadcrumbs.suspends)
        leave(commands, false);
}
