/* Writes the root of a command, and before it the heaps of its mapped descriptors. */
#ifndef SPVD_LAYER_RECORD_ROOTS_H
#define SPVD_LAYER_RECORD_ROOTS_H

#include "commands.h"

/* With the fields that are the same in every root, and the states of what is bound. Unless it is
 * checked, every check is off. The memory may be write-combined, so nothing should read it back.
 * Each span is empty if memory ran out. */
struct span root_create(struct command_buffer *commands, const struct bind_point *point,
                        bool is_checked);
/* It turns every check off, and lasts as long as the device, so that any command buffer can give
 * the same address. */
struct span root_find_disabled(struct recorder *recorder,
                               const struct layout_interface *interfaces);

#endif
