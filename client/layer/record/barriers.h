/* Adds the dependencies and layout transitions of a barrier to the last step. */
#ifndef SPVD_LAYER_RECORD_BARRIERS_H
#define SPVD_LAYER_RECORD_BARRIERS_H

#include "steps.h"

/* The arguments that vkCmdPipelineBarrier and vkCmdWaitEvents share. */
struct old_barriers {
    VkPipelineStageFlags src_stages, dst_stages;
    uint32_t memory_count, buffer_count, image_count;
    const VkMemoryBarrier *memory;
    const VkBufferMemoryBarrier *buffers;
    const VkImageMemoryBarrier *images;
};

/* The transitions may be left out, where they wait for more than this step does. */
void barriers_add_old(struct command_buffer *commands, const struct old_barriers *barriers,
                      bool with_transitions);
void barriers_add(struct command_buffer *commands, const VkDependencyInfo *info);

#endif
