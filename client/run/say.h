/* Output that cannot harm the program: it uses none of the program's streams, a closed pipe raises
 * no signal, and nothing goes into a file that has taken the number of standard error. */
#ifndef SPVD_RUN_SAY_H
#define SPVD_RUN_SAY_H

#include "common/macros.h"

#include <stdbool.h>
#include <stddef.h>

/* In the tally folder: the text that standard error did not take, which `spvctl run` prints. */
#define UNSAID_FILE ".unsaid"

/* Call it once, early, in a process that is somebody else's. tally_folder may be NULL. */
void say_as_guest(bool started_with_stderr, const char *tally_folder);

/* One line on standard error, after "spvd: ". */
void say(const char *format, ...) PRINTF_LIKE(1, 2);
void say_text(const char *text, size_t size);

#endif
