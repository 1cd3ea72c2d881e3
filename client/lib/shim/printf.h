/* The format strings of GL_EXT_debug_printf. */
#ifndef SPVD_SHIM_PRINTF_H
#define SPVD_SHIM_PRINTF_H

#include <stdbool.h>
#include <stdint.h>

#include "client/lib/shim/writer.h"

struct shim_arguments {
    const uint32_t *types; /* an SPVD_ARGUMENT each */
    uint32_t count;
    const uint32_t *words; /* as many as shim_argument_words() says */
};

uint64_t shim_argument_words(const uint32_t *types, uint32_t count);

/* Writes the message and returns true, or writes what is wrong with the format. */
bool shim_printf(struct shim_writer *out, const char *format, struct shim_arguments arguments);
/* For a format that prints well. Returns true, and says why, if it is likely a mistake even so. */
bool shim_printf_doubt(struct shim_writer *out, const char *format,
                       struct shim_arguments arguments);

#endif
