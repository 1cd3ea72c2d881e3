/* The steps of a render pass instance: its uses of attachments, and its dependencies. Each function
 * does nothing unless hazards are looked for. */
#ifndef SPVD_LAYER_RECORD_RENDERING_H
#define SPVD_LAYER_RECORD_RENDERING_H

#include "steps.h"

void rendering_begin(struct command_buffer *commands, const VkRenderingInfo *info);
void rendering_begin_pass(struct command_buffer *commands, const char *name,
                          const VkRenderPassBeginInfo *info);
void rendering_next_subpass(struct command_buffer *commands, const char *name);
void rendering_end(struct command_buffer *commands, const char *name);

#endif
