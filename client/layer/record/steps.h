/* Records what `hazard` has to know of each command that is no shader's doing. If memory runs out,
 * the end of the command buffer says so. */
#ifndef SPVD_LAYER_RECORD_STEPS_H
#define SPVD_LAYER_RECORD_STEPS_H

#include "commands.h"

/* NULL if hazards are not looked for, or memory ran out. The rest add to the last step. */
struct step *steps_add(struct command_buffer *commands, enum step_kind kind, const char *name);
void steps_add_access(struct command_buffer *commands, struct access access);
void steps_add_dependency(struct command_buffer *commands, struct dependency dependency);

/* Each leaves out a resource that is not known. flags are enum access_flag. */
struct usage {
    uint64_t stages, types;
    uint32_t flags;
};
void steps_touch_buffer(struct command_buffer *commands, VkBuffer handle, uint64_t offset,
                        uint64_t size, struct usage usage);
void steps_touch_image(struct command_buffer *commands, VkImage handle,
                       const VkImageSubresourceRange *range, struct usage usage);
void steps_touch_texels(struct command_buffer *commands, VkImage handle,
                        const VkImageSubresourceLayers *layers, VkOffset3D offset,
                        VkExtent3D extent, struct usage usage);

#endif
