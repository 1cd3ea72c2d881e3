/* Has a command buffer mark in the shadows what its transfers and attachments write, and what it
 * discards. The device does so in the command's own place, and so in order on any queue. None of
 * these may be recorded inside a render pass, and each leaves out a resource that has no shadow. */
#ifndef SPVD_LAYER_RECORD_SHADOW_FILLS_H
#define SPVD_LAYER_RECORD_SHADOW_FILLS_H

#include "commands.h"

/* Those of one command, between two barriers. It starts with commands alone. */
struct fills {
    struct command_buffer *commands;
    struct fill_target {
        VkBuffer buffer;
        VkDeviceSize offset, size;
    } last;
};

/* size may be VK_WHOLE_SIZE. */
void fills_write_bytes(struct fills *fills, VkBuffer handle, uint64_t offset, uint64_t size);
void fills_write_levels(struct fills *fills, VkImage handle, const VkImageSubresourceRange *range);
void fills_write_layers(struct fills *fills, VkImage handle,
                        const VkImageSubresourceLayers *layers);
/* Only a range that has every aspect counts. */
void fills_discard(struct fills *fills, VkImage handle, const VkImageSubresourceRange *range);
void fills_end(const struct fills *fills);

#endif
