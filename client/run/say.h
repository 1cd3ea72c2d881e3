/* Output that cannot harm the program: it uses none of the program's streams, and a closed pipe
 * raises no signal. */
#ifndef SPVD_RUN_SAY_H
#define SPVD_RUN_SAY_H

#include "common/macros.h"

#include <stddef.h>

/* One line on standard error, after "spvd: ". */
void say(const char *format, ...) PRINTF_LIKE(1, 2);

void write_quietly(int fd, const char *bytes, size_t size);

#endif
