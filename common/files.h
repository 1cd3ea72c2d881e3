/* Files, for the programs. The library touches none. Results are 0 or a negative errno. */
#ifndef SPVD_COMMON_FILES_H
#define SPVD_COMMON_FILES_H

#include <sys/types.h>

#include "common/buffer.h"

/* Appends the file to out. More than limit bytes is -EFBIG. */
int spvd_file_read(const char *path, size_t limit, struct spvd_buffer *out);

/* A file that takes the place of an older one only once it is whole. */
struct spvd_new_file {
    int fd;
    int status;
    char *path;
    char *temporary; /* NULL for a device or a pipe, which is written directly */
};

/* A failure of either is kept for spvd_new_file_finish(), which must follow. */
void spvd_new_file_begin(struct spvd_new_file *file, const char *path);
void spvd_new_file_write(struct spvd_new_file *file, struct spvd_bytes bytes);
int spvd_new_file_finish(struct spvd_new_file *file, bool keep);
int spvd_file_write(const char *path, struct spvd_bytes bytes);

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

/* Turns what an editor may have saved (UTF-16, a byte-order mark, CRLF or CR, no-break spaces)
 * into plain UTF-8, followed by a zero that the size leaves out. -EILSEQ if it is not text. */
int spvd_text_normalize(struct spvd_bytes saved, struct spvd_buffer *out);

/* Whether two names are the same but for letter case, hyphens, underscores and spaces. */
bool spvd_names_match(const char *a, const char *b);

#endif
