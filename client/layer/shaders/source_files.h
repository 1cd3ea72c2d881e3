/* The names of the source files that a module's debug info gives. */
#ifndef SPVD_LAYER_SHADERS_SOURCE_FILES_H
#define SPVD_LAYER_SHADERS_SOURCE_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether a pattern of the list matches any of them. The module need not be valid. */
bool list_matches_source_file(const char *list, const uint32_t *words, size_t word_count);

#endif
