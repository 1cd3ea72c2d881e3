/* What a render pass instance does to the shadows of its attachments. All are written when it
 * begins. When it ends, those that it does not store are discarded, as are those that it neither
 * loaded nor drew to. Each function is called outside the instance, but for
 * discards_note_drawing(). */
#ifndef SPVD_LAYER_RECORD_DISCARDS_H
#define SPVD_LAYER_RECORD_DISCARDS_H

#include "commands.h"

void discards_begin(struct command_buffer *commands, const VkRenderingInfo *info);
void discards_begin_pass(struct command_buffer *commands, const VkRenderPassBeginInfo *info);
void discards_note_drawing(struct command_buffer *commands);
void discards_end(struct command_buffer *commands);

#endif
