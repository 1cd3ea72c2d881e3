/* A file that the processes of one or several runs add to: the report, or the coverage data. */
#ifndef SPVD_RUN_SHARED_FILE_H
#define SPVD_RUN_SHARED_FILE_H

#include <stdbool.h>

/* Beside errno values: the file holds something else, and is left alone. */
enum { SHARED_FILE_FOREIGN = 10000 };

struct shared_file {
    int fd;         /* close-on-exec, and above 2 */
    bool is_stream; /* a pipe, a device, or the file of a standard stream: only appended to */
};

/* Makes the file if need be. flags are added to those of open(). Each of the first lines of a plain
 * file has to satisfy is_of_format; the last may be cut short. Returns 0 or an error. */
int shared_file_open(const char *path, int flags, bool (*is_of_format)(const char *line),
                     struct shared_file *out);
const char *shared_file_error_text(int code);

/* The locks of a plain file. They belong to the open file, and not to the process. */
enum shared_file_lock {
    SHARED_FILE_IN_USE,    /* shared by all who add to the file, and keeps it from being emptied */
    SHARED_FILE_REWRITING, /* one process, which may read and rewrite it */
    SHARED_FILE_ALONE,     /* excludes both, and is not waited for */
};
/* Waits for two seconds at most. Returns 0, or EAGAIN. */
int shared_file_lock(int fd, enum shared_file_lock lock);
/* Ends SHARED_FILE_REWRITING. Closing is not enough if the program has forked meanwhile. */
void shared_file_unlock_rewriting(int fd);

#endif
