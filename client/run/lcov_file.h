/* The file of --coverage. Our records have the test name "spvd"; all others stay as they are. */
#ifndef SPVD_RUN_LCOV_FILE_H
#define SPVD_RUN_LCOV_FILE_H

#include "common/buffer.h"
#include "shared_file.h"

#define LCOV_RECORD_START "TN:spvd"

/* These return 0 or an error of shared_file_open(). */
int lcov_file_open(const char *path, int flags, struct shared_file *out);
/* Appends the lines of our records to ours, with a final zero, and all else to others. */
int lcov_file_read(int fd, struct spvd_buffer *ours, struct spvd_buffer *others);
int lcov_file_replace(int fd, const struct spvd_buffer *text);

#endif
