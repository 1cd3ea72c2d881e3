/* Tells a command's shaders what only the host knows: see struct spvd_command_state. */
#ifndef SPVD_LAYER_RECORD_COMMAND_STATE_H
#define SPVD_LAYER_RECORD_COMMAND_STATE_H

#include "commands.h"

/* The address of one for the next action at that point. It is 0 if no shader reads it, or if memory
 * ran out. The command buffer has a recording. */
uint64_t command_state_publish(struct command_buffer *commands, const struct bind_point *point,
                               struct action *action, uint32_t checks);

#endif
