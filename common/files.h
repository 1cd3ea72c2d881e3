/* Files, for the programs. The library touches none. Results are 0 or a negative errno. */
#ifndef SPVD_COMMON_FILES_H
#define SPVD_COMMON_FILES_H

#include <sys/types.h>

#include "common/buffer.h"

/* Appends the file to out. More than limit bytes is -EFBIG. */
int spvd_file_read(const char *path, size_t limit, struct spvd_buffer *out);

/* Keeps later descriptors off the standard streams that are closed. Using one of those still fails,
 * and a program that this one starts finds it closed. */
void spvd_reserve_standard_streams(void);

/* A file that appears only once it is whole. It goes where symbolic links lead, and has the mode
 * and the owner of a file that it replaces. */
struct spvd_new_file {
    int fd;
    int status;
    mode_t mode;
    char *path;
    char *temporary; /* NULL for a device, a pipe or /dev/stdout, which is appended to directly */
};

/* For a file that replaces none, less the umask. */
#define SPVD_MODE_USUAL 0666
#define SPVD_MODE_PRIVATE 0600

/* A failure of any of these is kept for spvd_new_file_finish(), which must follow. */
void spvd_new_file_begin(struct spvd_new_file *file, const char *path, mode_t mode);
/* In its place: the bytes go straight to standard output, whatever that is. */
void spvd_new_file_begin_stdout(struct spvd_new_file *file);
void spvd_new_file_write(struct spvd_new_file *file, struct spvd_bytes bytes);
int spvd_new_file_finish(struct spvd_new_file *file, bool keep);
int spvd_file_write(const char *path, mode_t mode, struct spvd_bytes bytes);

/* As realpath(), but the file and its folders need not exist, and a link to a descriptor stays. */
char *spvd_path_resolve(const char *path);
/* Whether it leads to a link such as /proc/self/fd/1, as /dev/stdout and /dev/fd/5 do. */
bool spvd_path_is_descriptor(const char *path);
/* Whether both name one file, or would once it is made. */
bool spvd_paths_match(const char *a, const char *b);
/* NULL if the user has none. */
const char *spvd_home_folder(void);
/* Replaces a leading "~/". False if the result does not fit. */
bool spvd_path_expand_home(const char *text, char *out, size_t size);

/* Makes the missing folders above path. */
int spvd_make_parents(const char *path, mode_t mode);

/* Makes the file if need be, and returns a descriptor that holds its lock, or -EAGAIN if another
 * process does. The lock ends with this process, whatever its children have inherited, and also
 * when it closes any descriptor of the file. */
int spvd_file_lock(const char *path);

struct spvd_paths {
    char **items;
    size_t count;
};

/* Every *.spv under the folder, sorted. Each starts with the folder as it was given. */
int spvd_find_modules(const char *folder, struct spvd_paths *out);
void spvd_paths_free(struct spvd_paths *paths);

#endif
