#include "lcov.h"

#include "client/run/lcov_file.h"
#include "common/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The counts then point into text. */
static void read_counts(char *text, struct spvd_buffer *counts)
{
    struct line_count entry = { 0 };
    char *rest;
    for (char *row = strtok_r(text, "\r\n", &rest); row; row = strtok_r(NULL, "\r\n", &rest)) {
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
    fprintf(out, LCOV_RECORD_START "\nSF:%s\n", path);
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

static void append_records(struct spvd_buffer *counts, struct spvd_buffer *out)
{
    struct line_count *first = (struct line_count *)(void *)counts->data;
    const size_t count = counts->size / sizeof(*first);
    char *text = NULL;
    size_t size = 0;
    FILE *stream = counts->failed ? NULL : open_memstream(&text, &size);
    if (stream) {
        qsort(first, count, sizeof(*first), compare_places);
        for (const struct line_count *at = first; at < first + count;)
            at = put_record(stream, at, first + count);
    }
    out->failed |= !stream || fclose(stream) != 0;
    spvd_buffer_append(out, text, size);
    free(text);
}

static int merge(int fd, struct spvd_buffer *counts)
{
    struct spvd_buffer ours = { 0 }, text = { 0 };
    int code = shared_file_lock(fd, SHARED_FILE_REWRITING);
    if (code == 0)
        code = lcov_file_read(fd, &ours, &text);
    if (code == 0) {
        read_counts((char *)ours.data, counts);
        append_records(counts, &text);
        code = lcov_file_replace(fd, &text);
    }
    shared_file_unlock_rewriting(fd);
    spvd_buffer_free(&ours);
    spvd_buffer_free(&text);
    return code;
}

/* lcov's tools add up the records of one source file. */
static int append(int fd, struct spvd_buffer *counts)
{
    struct spvd_buffer text = { 0 };
    append_records(counts, &text);
    const int code = text.failed
                         ? ENOMEM
                         : spvd_fd_write(fd, (char *)text.data, text.size, SPVD_GUEST_PATIENCE_MS);
    spvd_buffer_free(&text);
    return code;
}

int lcov_add(const char *path, struct spvd_buffer *counts)
{
    struct shared_file file;
    int code = lcov_file_open(path, O_NONBLOCK, &file);
    if (code != 0)
        return code == SHARED_FILE_FOREIGN ? EEXIST : code;
    code = file.is_stream ? append(file.fd, counts) : merge(file.fd, counts);
    close(file.fd);
    return code;
}
