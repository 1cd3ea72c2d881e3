/* The side tables of the sets that a command has bound. */
#ifndef SPVD_LAYER_RECORD_SIDE_TABLES_H
#define SPVD_LAYER_RECORD_SIDE_TABLES_H

#include "commands.h"

/* Returns the address of their addresses, or 0 if memory ran out. */
uint64_t side_tables_publish(struct command_buffer *commands, const struct bind_point *point,
                             enum side_table which);

#endif
