#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/fd.h"

#define READ_STEP ((size_t)64 << 10)

static int read_all(int fd, size_t limit, struct spvd_buffer *out)
{
    for (size_t total = 0; total <= limit;) {
        uint8_t *room = spvd_buffer_reserve(out, READ_STEP);
        if (!room)
            return -ENOMEM;
        ssize_t got = read(fd, room, READ_STEP);
        if (got == 0)
            return 0;
        if (got < 0 && errno != EINTR)
            return -errno;
        if (got > 0) {
            out->size += (size_t)got;
            total += (size_t)got;
        }
    }
    return -EFBIG;
}

int spvd_file_read(const char *path, size_t limit, struct spvd_buffer *out)
{
    int fd = spvd_fd_above_streams(open(path, O_RDONLY | O_CLOEXEC));
    if (fd < 0)
        return -errno;
    int r = read_all(fd, limit, out);
    close(fd);
    return r;
}

void spvd_reserve_standard_streams(void)
{
    int fd;
    while ((fd = open("/", O_RDONLY | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
        continue;
    if (fd >= 0)
        close(fd);
}

int spvd_file_lock(const char *path)
{
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (fd < 0)
        return -errno;
    if (lockf(fd, F_TLOCK, 0) == 0)
        return fd;
    int code = errno == EACCES ? EAGAIN : errno;
    close(fd);
    return -code;
}

int spvd_make_parents(const char *path, mode_t mode)
{
    char *copy = strdup(path);
    if (!copy)
        return -ENOMEM;
    int r = 0;
    for (char *slash = strchr(copy, '/'); slash && r == 0; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (slash > copy && access(copy, F_OK) < 0 && mkdir(copy, mode) < 0 && errno != EEXIST)
            r = -errno;
        *slash = '/';
    }
    free(copy);
    return r;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_module(const FTSENT *entry)
{
    const char *extension = strrchr(entry->fts_name, '.');
    return (entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE) && extension &&
           strcasecmp(extension, ".spv") == 0;
}

int spvd_find_modules(const char *folder, struct spvd_paths *out)
{
    char *roots[] = { (char *)folder, NULL };
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!walk)
        return -errno;

    struct spvd_buffer list = { 0 };
    int r = 0;
    for (const FTSENT *entry; r == 0 && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS) {
            r = -entry->fts_errno;
        } else if (is_module(entry)) {
            char *path = strdup(entry->fts_path);
            if (!path || !spvd_buffer_append(&list, &path, sizeof(path))) {
                free(path);
                r = -ENOMEM;
            }
        }
    }
    fts_close(walk);
    *out = (struct spvd_paths){ (char **)(void *)list.data, list.size / sizeof(char *) };
    if (r < 0)
        spvd_paths_free(out);
    return r;
}

void spvd_paths_free(struct spvd_paths *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i]);
    free(paths->items);
    *paths = (struct spvd_paths){ 0 };
}
