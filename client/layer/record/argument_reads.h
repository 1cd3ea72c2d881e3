/* The indirect arguments and the indices that an action reads, for `hazard`. */
#ifndef SPVD_LAYER_RECORD_ARGUMENT_READS_H
#define SPVD_LAYER_RECORD_ARGUMENT_READS_H

#include "commands.h"

/* Adds those of commands->arguments to the last step. */
void arguments_read(struct command_buffer *commands);

#endif
