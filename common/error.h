/* Messages for people. They quote shaders and file names, so they are made harmless here. */
#ifndef SPVD_COMMON_ERROR_H
#define SPVD_COMMON_ERROR_H

#include <spvd/spvd.h>
#include <stdarg.h>

#include "common/macros.h"

/* Makes text one line of valid UTF-8, in place: white space becomes a space, and each byte of a
 * control character or a broken sequence a question mark. Returns text. */
char *spvd_make_printable(char *text);

/* Writes "PREFIX: TEXT", printable and with a line feed but no zero, and returns its size. */
size_t spvd_format_line(char *line, size_t size, const char *prefix, const char *format,
                        va_list arguments) PRINTF_LIKE(4, 0);

/* error may be NULL, and its old message may be an argument. */
void spvd_error_format(struct spvd_error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Sets the message and yields the status. A macro, so that analysers see which. */
#define SPVD_FAIL(error, status, ...) (spvd_error_format(error, __VA_ARGS__), (status))

#endif
