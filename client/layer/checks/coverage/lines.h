/* Which lines of which files a shader's counters stand for. */
#ifndef SPVD_LAYER_CHECKS_COVERAGE_LINES_H
#define SPVD_LAYER_CHECKS_COVERAGE_LINES_H

#include "common/arena.h"
#include "common/buffer.h"

#include <spvd/sites.h>

struct counted_line {
    const char *path; /* one pointer for all the rows of a file */
    uint32_t line;
    uint32_t counter;
};

/* Fills an array of struct counted_line, in which the rows of a line follow each other. A text that
 * is not on disk, the embedded source or else a disassembly, is written beside the coverage file.
 * code may be empty. The paths come from the arena. Returns false if there is nothing to show. */
bool list_counted_lines(const struct spvd_site_table *table, struct spvd_bytes code,
                        struct spvd_arena *arena, struct spvd_buffer *out);

#endif
