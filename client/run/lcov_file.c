#include "lcov_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RECORD_END "end_of_record"

static bool is_lcov_line(const char *line)
{
    const size_t capitals = strspn(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (capitals >= 2 && capitals <= 4 && line[capitals] == ':')
        return line[capitals + 1] != ' ';
    return strcmp(line, RECORD_END) == 0 || (line[0] == '#' && line[1] != '!');
}

int lcov_file_open(const char *path, int flags, struct shared_file *out)
{
    return shared_file_open(path, flags, is_lcov_line, out);
}

static bool line_is(const char *line, const char *text)
{
    const size_t length = strlen(text);
    return strncmp(line, text, length) == 0 && strchr("\r\n", line[length]);
}

static void split_records(const char *text, size_t size, struct spvd_buffer *ours,
                          struct spvd_buffer *others)
{
    bool is_ours = false;
    for (const char *line = text, *end = text + size; line < end;) {
        const char *line_feed = memchr(line, '\n', (size_t)(end - line));
        const size_t length = (size_t)((line_feed ? line_feed : end) - line);
        if (strncmp(line, "TN:", 3) == 0)
            is_ours = line_is(line, LCOV_RECORD_START);
        spvd_buffer_append(is_ours ? ours : others, line, length);
        spvd_buffer_append(is_ours ? ours : others, "\n", 1);
        is_ours &= !line_is(line, RECORD_END);
        line += length + 1;
    }
    spvd_buffer_append(ours, "", 1);
}

int lcov_file_read(int fd, struct spvd_buffer *ours, struct spvd_buffer *others)
{
    struct stat status;
    if (fstat(fd, &status) < 0 || status.st_size > INT32_MAX)
        return EFBIG;
    const size_t size = (size_t)status.st_size;
    char *text = calloc(1, size + 1);
    if (!text)
        return ENOMEM;
    const int code = pread(fd, text, size, 0) == status.st_size ? 0 : EIO;
    split_records(text, size, ours, others);
    free(text);
    return ours->failed || others->failed ? ENOMEM : code;
}

/* In one write and into reserved room, so that neither a kill nor a full disk leaves half a file.
 */
int lcov_file_replace(int fd, const struct spvd_buffer *text)
{
    const off_t size = (off_t)text->size;
    if (text->failed)
        return ENOMEM;
    if (fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, size) < 0 && (errno == ENOSPC || errno == EDQUOT))
        return errno;
    errno = ENOSPC;
    return pwrite(fd, text->data, text->size, 0) == size && ftruncate(fd, size) == 0 ? 0 : errno;
}
