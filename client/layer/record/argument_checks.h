/* Holds an action's arguments and indices to the rules of `draw`. */
#ifndef SPVD_LAYER_RECORD_ARGUMENT_CHECKS_H
#define SPVD_LAYER_RECORD_ARGUMENT_CHECKS_H

#include "commands.h"

/* For commands->arguments, before before_action(). Returns what the action is to read in place of
 * its count or its one entry, or an empty span if it runs as written. */
struct span arguments_check(struct command_buffer *commands, enum point point, const char *name);
/* Records the action so that it reads that. */
void arguments_run_guarded(const struct command_buffer *commands, struct span guarded);

#endif
