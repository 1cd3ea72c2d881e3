#include "shared_file.h"

#include "common/clock.h"
#include "common/fd.h"
#include "common/files.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOCK_PATIENCE_MS = 2000, SAMPLE_SIZE = 4096, LONGEST_LINE_START = 64 };

/* Locks lie on these two bytes, whether or not the file has them. */
enum { IN_USE_BYTE, REWRITING_BYTE };

static bool starts_in_format(int fd, bool (*is_of_format)(const char *line))
{
    char sample[SAMPLE_SIZE + 1];
    const ssize_t size = pread(fd, sample, SAMPLE_SIZE, 0);
    if (size < 0 || memchr(sample, '\0', (size_t)size))
        return false;
    sample[size] = '\0';
    char *rest, *text = sample + (strncmp(sample, SPVD_BYTE_ORDER_MARK, 3) == 0 ? 3 : 0);
    for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest))
        if (line < sample + SAMPLE_SIZE - LONGEST_LINE_START && !is_of_format(line))
            return false;
    return true;
}

int shared_file_open(const char *path, int flags, bool (*is_of_format)(const char *line),
                     struct shared_file *out)
{
    struct stat file;
    const bool exists = stat(path, &file) == 0;
    *out = (struct shared_file){ .fd = -1, .is_stream = exists && !S_ISREG(file.st_mode) };
    /* Opened anew, a standard stream's file would have two offsets, and writes would overlap. */
    for (int stream = STDERR_FILENO; exists && out->fd < 0 && stream >= STDOUT_FILENO; stream--)
        if (spvd_fd_is_still(stream, (struct spvd_fd_identity){ file.st_dev, file.st_ino }))
            out->fd = fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    /* As a shell's redirection, which the user has already emptied or not. */
    out->is_stream |= out->fd >= 0 || (exists && spvd_path_is_descriptor(path));
    flags |= O_CLOEXEC | O_NOCTTY | (out->is_stream ? O_WRONLY | O_APPEND : O_RDWR | O_CREAT);
    if (out->fd < 0)
        out->fd = spvd_fd_above_streams(open(path, flags, 0666));
    if (out->fd < 0)
        return errno;
    if (out->is_stream || starts_in_format(out->fd, is_of_format))
        return 0;
    close(out->fd);
    out->fd = -1;
    return SHARED_FILE_FOREIGN;
}

const char *shared_file_error_text(int code)
{
    return code == SHARED_FILE_FOREIGN ? "it holds something else; remove it, or name another file"
                                       : strerror(code);
}

int shared_file_lock(int fd, enum shared_file_lock lock)
{
    const struct flock range = {
        .l_type = lock == SHARED_FILE_IN_USE ? F_RDLCK : F_WRLCK,
        .l_start = lock == SHARED_FILE_REWRITING ? REWRITING_BYTE : IN_USE_BYTE,
        .l_len = lock == SHARED_FILE_ALONE ? 2 : 1,
    };
    const uint64_t deadline_ms = spvd_now_ms() + LOCK_PATIENCE_MS;
    /* A file system without locks gives another error, and is used without. */
    while (fcntl(fd, F_OFD_SETLK, &range) < 0 && errno == EAGAIN) {
        if (lock == SHARED_FILE_ALONE || spvd_now_ms() >= deadline_ms)
            return EAGAIN;
        spvd_sleep_ms(1);
    }
    return 0;
}

void shared_file_unlock_rewriting(int fd)
{
    fcntl(fd, F_OFD_SETLK,
          &(struct flock){ .l_type = F_UNLCK, .l_start = REWRITING_BYTE, .l_len = 1 });
}
