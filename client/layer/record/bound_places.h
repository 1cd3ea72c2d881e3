/* The places of the descriptors that a command sees. */
#ifndef SPVD_LAYER_RECORD_BOUND_PLACES_H
#define SPVD_LAYER_RECORD_BOUND_PLACES_H

#include "commands.h"

/* Returns the address for spvd_command_state.places, or 0 if memory ran out. */
uint64_t bound_places_publish(struct command_buffer *commands, const struct bind_point *point);

#endif
