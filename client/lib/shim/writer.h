/* Appends text to a caller's buffer as snprintf does: it counts what does not fit. */
#ifndef SPVD_SHIM_WRITER_H
#define SPVD_SHIM_WRITER_H

#include <stddef.h>

#include "common/macros.h"

enum shim_escape {
    SHIM_ESCAPE_TERMINAL, /* control characters and bad UTF-8 become visible escapes */
    SHIM_ESCAPE_JSON,     /* for the inside of a JSON string */
};

struct shim_writer {
    char *buffer;
    size_t size;
    size_t length;
    enum shim_escape escape;
};

void shim_put(struct shim_writer *out, const char *text);
void shim_put_bytes(struct shim_writer *out, const char *bytes, size_t count);
void shim_put_repeated(struct shim_writer *out, char c, size_t count);
void shim_put_format(struct shim_writer *out, const char *format, ...) PRINTF_LIKE(2, 3);

/* For text that comes from a shader or a note. */
void shim_put_escaped(struct shim_writer *out, const char *text);
void shim_put_escaped_bytes(struct shim_writer *out, const char *bytes, size_t count);

/* Terminates the buffer, and returns the length of the whole text. */
size_t shim_finish(struct shim_writer *out);

#endif
