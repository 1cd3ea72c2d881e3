/* What the programs share: their arguments, their complaints and their exit statuses. */
#ifndef SPVD_COMMON_COMMAND_H
#define SPVD_COMMON_COMMAND_H

#include <stdlib.h>

#include "common/option.h"

/* Exit statuses beside 0 and 1. */
#define SPVD_EXIT_USAGE 2
#define SPVD_EXIT_SOCKET_TAKEN 3

/* For most_operands: the first operand ends the options, as all else is another program's. */
#define SPVD_PROGRAM_OPERANDS INT32_MAX

struct spvd_command {
    const char *name;     /* as typed, such as "spvctl ls" */
    const char *operands; /* for the help, or NULL */
    const char *summary;
    const struct spvd_option *options; /* or NULL */
    int least_operands, most_operands;
    bool sets_variables; /* each option also sets its variable */
};

/* Applies the options to target, and returns the operands. It ends the program after --help,
 * --version or a wrong call. */
char **spvd_command_parse(const struct spvd_command *command, int argc, char **argv, void *target);

/* One printable line on standard error. Returns EXIT_FAILURE. */
int spvd_complain(const char *format, ...) PRINTF_LIKE(1, 2);
#define SPVD_WRONG_CALL(...) (spvd_complain(__VA_ARGS__), SPVD_EXIT_USAGE)

#endif
