/* An lcov trace file that several processes add to. */
#ifndef SPVD_LAYER_CHECKS_COVERAGE_LCOV_H
#define SPVD_LAYER_CHECKS_COVERAGE_LCOV_H

#include "common/buffer.h"

struct line_count {
    const char *path;
    uint32_t line;
    uint64_t count;
};

/* Adds an array of struct line_count to what the file holds, and spoils that array. Returns 0 or
 * an errno: EAGAIN if another process keeps the file locked, and EEXIST if it is not lcov data. */
int lcov_add(const char *path, struct spvd_buffer *counts);

#endif
