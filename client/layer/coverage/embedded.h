/* The source text that a module carries. */
#ifndef SPVD_LAYER_COVERAGE_EMBEDDED_H
#define SPVD_LAYER_COVERAGE_EMBEDDED_H

#include "common/buffer.h"

/* Appends the text of that file, with each line where its #line directives put it, and at least
 * that many lines. False if the module has no such text. */
bool embedded_source(const uint32_t *words, size_t word_count, const char *file,
                     uint32_t least_lines, struct spvd_buffer *out);

#endif
