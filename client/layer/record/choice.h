/* Chooses, for each command, between the pipeline that the program has and its checked variant. */
#ifndef SPVD_LAYER_RECORD_CHOICE_H
#define SPVD_LAYER_RECORD_CHOICE_H

#include "commands.h"

/* Counts the command, and binds what it is to run. Returns false if a budget leaves it unchecked.
 */
bool choose_variant(struct command_buffer *commands, enum point point, const char *name);
/* For generated commands, which name the program's pipeline. */
void choose_given(struct command_buffer *commands, enum point point, bool counts);
/* Once the command has been recorded. */
void end_turn(struct command_buffer *commands);

#endif
