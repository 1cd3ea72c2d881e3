#include "lcov.h"

#include "common/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOCK_PATIENCE_MS = 2000 };

/* The counts then point into text. */
static void read_counts(char *text, struct spvd_buffer *counts)
{
    struct line_count entry = { 0 };
    char *rest;
    for (char *row = strtok_r(text, "\n", &rest); row; row = strtok_r(NULL, "\n", &rest)) {
        if (strncmp(row, "SF:", 3) == 0)
            entry.path = row + 3;
        if (strncmp(row, "DA:", 3) != 0 || !entry.path)
            continue;
        char *comma;
        entry.line = (uint32_t)strtoul(row + 3, &comma, 10);
        entry.count = *comma ? strtoull(comma + 1, NULL, 10) : 0;
        spvd_buffer_append(counts, &entry, sizeof(entry));
    }
}

static int compare_places(const void *left, const void *right)
{
    const struct line_count *a = left, *b = right;
    int order = a->path == b->path ? 0 : strcmp(a->path, b->path);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

/* Returns the first count of the next source file. */
static const struct line_count *put_record(FILE *out, const struct line_count *at,
                                           const struct line_count *end)
{
    const char *path = at->path;
    unsigned found = 0, hit = 0;
    fprintf(out, "TN:\nSF:%s\n", path);
    while (at < end && strcmp(at->path, path) == 0) {
        struct line_count sum = *at++;
        for (; at < end && compare_places(at, &sum) == 0; at++)
            sum.count += at->count;
        fprintf(out, "DA:%" PRIu32 ",%" PRIu64 "\n", sum.line, sum.count);
        found++;
        hit += sum.count > 0;
    }
    fprintf(out, "LF:%u\nLH:%u\nend_of_record\n", found, hit);
    return at;
}

/* In one write, so that a process that is killed leaves a whole file. */
static int write_counts(int fd, struct line_count *counts, size_t count)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return errno;
    qsort(counts, count, sizeof(*counts), compare_places);
    for (const struct line_count *at = counts; at < counts + count;)
        at = put_record(out, at, counts + count);
    errno = ENOSPC;
    bool written = fclose(out) == 0 && pwrite(fd, text, size, 0) == (ssize_t)size &&
                   ftruncate(fd, (off_t)size) == 0;
    int code = written ? 0 : errno;
    free(text);
    return code;
}

static int merge(int fd, struct spvd_buffer *counts)
{
    struct stat status;
    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) || status.st_size > INT32_MAX)
        return EINVAL;
    char *text = calloc(1, (size_t)status.st_size + 1);
    if (!text)
        return ENOMEM;
    int code = pread(fd, text, (size_t)status.st_size, 0) == status.st_size ? 0 : EIO;
    read_counts(text, counts);
    if (code == 0)
        code = counts->failed ? ENOMEM
                              : write_counts(fd, (struct line_count *)(void *)counts->data,
                                             counts->size / sizeof(struct line_count));
    free(text);
    return code;
}

int lcov_add(const char *path, struct spvd_buffer *counts)
{
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    if (fd < 0)
        return errno;
    uint64_t deadline_ms = spvd_now_ms() + LOCK_PATIENCE_MS;
    int code;
    while ((code = flock(fd, LOCK_EX | LOCK_NB) < 0 ? errno : 0) == EWOULDBLOCK &&
           spvd_now_ms() < deadline_ms)
        spvd_sleep_ms(1);
    if (code == 0)
        code = merge(fd, counts);
    /* Closing is not enough if the program has forked meanwhile. */
    flock(fd, LOCK_UN);
    close(fd);
    return code;
}
