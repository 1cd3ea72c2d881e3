#include "lines.h"

#include "client/layer/core/hash.h"
#include "client/layer/shaders/service.h"
#include "client/run/settings.h"
#include "common/error.h"
#include "common/fd.h"
#include "common/files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_SOURCE_SIZE ((size_t)64 << 20)
#define MAX_SOURCE_LINES (1u << 22)

/* lcov has no way to write one. */
static bool has_line_break(const char *path)
{
    return strpbrk(path, "\r\n") != NULL;
}

static const char *keep_path(struct spvd_arena *arena, const char *path)
{
    size_t size = strlen(path) + 1;
    char *copy = spvd_arena_alloc(arena, size, 1);
    if (!copy)
        return NULL;
    memcpy(copy, path, size);
    return has_line_break(copy) ? spvd_make_printable(copy) : copy;
}

/* Only the last part of a name from a module is used, and only its harmless characters. */
static void make_file_name(const char *given, char name[NAME_MAX + 1])
{
    const char *start = given + strlen(given);
    while (start > given && start[-1] != '/' && start[-1] != '\\')
        start--;
    snprintf(name, NAME_MAX + 1, "%s", start[strspn(start, ".")] ? start : "source");
    for (; *name; name++)
        if (*name <= ' ' || *name > '~')
            *name = '_';
}

/* The folder is named after the text, so processes that write it at once write the same bytes. */
static const char *write_beside(struct spvd_arena *arena, const char *given, struct spvd_bytes text)
{
    char name[NAME_MAX + 1], path[PATH_MAX + NAME_MAX + 32], whole[PATH_MAX];
    struct stat status;
    if (spvd_path_is_descriptor(settings.coverage_path) ||
        (stat(settings.coverage_path, &status) == 0 && !S_ISREG(status.st_mode)))
        return NULL;
    make_file_name(given, name);
    int length = snprintf(path, PATH_MAX, "%s.sources", settings.coverage_path);
    if (length < 0 || length >= PATH_MAX)
        return NULL;
    mkdir(path, 0777);
    length += sprintf(path + length, "/%016" PRIx64, hash_bytes(text.data, text.size, 0));
    mkdir(path, 0777);
    sprintf(path + length, "/%s", name);
    int fd = spvd_fd_above_streams(open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666));
    if (fd < 0)
        return NULL;
    bool written = write(fd, text.data, text.size) == (ssize_t)text.size;
    close(fd);
    return written && realpath(path, whole) ? keep_path(arena, whole) : NULL;
}

static bool is_block(const struct spvd_site_table *table, const struct spvd_site *site)
{
    return (site->checks & SPVD_CHECK_COVER) && site->index < table->counter_count;
}

/* With at least that many lines, which lcov's tools insist on. False if the module has none. */
static bool copy_embedded_text(const struct spvd_site_table *table, const char *file,
                               uint32_t least_lines, struct spvd_buffer *out)
{
    const char *text = "";
    const struct spvd_site *site;
    for (uint32_t i = 0; !*text && (site = spvd_site_at(table, i)); i++)
        if (site->format && is_block(table, site) &&
            strcmp(spvd_site_string(table, site->file), file) == 0)
            text = spvd_site_string(table, site->format);
    if (!*text || least_lines > MAX_SOURCE_LINES)
        return false;
    spvd_buffer_append(out, text, strlen(text));
    for (uint32_t line = 0; line < least_lines; line++) {
        const char *line_feed = strchr(text, '\n');
        if (line_feed)
            text = line_feed + 1;
        else
            spvd_buffer_append(out, "\n", 1);
    }
    return !out->failed;
}

static const char *find_source(struct spvd_arena *arena, const struct spvd_site_table *table,
                               const char *file, uint32_t last_line)
{
    char whole[PATH_MAX];
    struct stat status;
    const bool exists =
        stat(file, &status) == 0 && S_ISREG(status.st_mode) && realpath(file, whole);
    if (exists && !has_line_break(whole))
        return keep_path(arena, whole);
    struct spvd_buffer text = { 0 };
    const char *path = NULL;
    if (exists ? spvd_file_read(whole, MAX_SOURCE_SIZE, &text) == 0
               : copy_embedded_text(table, file, last_line, &text))
        path = write_beside(arena, file, spvd_buffer_bytes(&text));
    spvd_buffer_free(&text);
    return path ? path : keep_path(arena, *file ? file : "source");
}

static int compare_rows(const void *left, const void *right)
{
    const struct counted_line *a = left, *b = right;
    int order = strcmp(a->path, b->path);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

static void list_source_lines(const struct spvd_site_table *table, struct spvd_arena *arena,
                              struct spvd_buffer *out)
{
    const struct spvd_site *site;
    for (uint32_t i = 0; (site = spvd_site_at(table, i)); i++) {
        struct counted_line row = { spvd_site_string(table, site->file), site->line, site->index };
        if (is_block(table, site) && row.line > 0)
            spvd_buffer_append(out, &row, sizeof(row));
    }
    struct counted_line *rows = (struct counted_line *)(void *)out->data;
    size_t count = out->size / sizeof(*rows);
    if (count > 0)
        qsort(rows, count, sizeof(*rows), compare_rows);
    for (size_t first = 0, end = 0; first < count;) {
        while (end < count && strcmp(rows[end].path, rows[first].path) == 0)
            end++;
        const char *path = find_source(arena, table, rows[first].path, rows[end - 1].line);
        out->failed |= !path;
        while (first < end)
            rows[first++].path = path;
    }
}

static const char *write_disassembly(struct spvd_arena *arena, struct spvd_bytes code)
{
    struct spvd_result *result = NULL;
    if (service_disassemble(code, &result) != SPVD_OK)
        return NULL;
    char name[32];
    snprintf(name, sizeof(name), "%016" PRIx64 ".spvasm", hash_bytes(code.data, code.size, 0));
    const char *text = (const char *)spvd_result_code(result);
    const char *path = write_beside(
        arena, name, (struct spvd_bytes){ text, strnlen(text, spvd_result_code_size(result)) });
    spvd_result_free(result);
    return path ? path : keep_path(arena, name);
}

static void list_instructions(const struct spvd_site_table *table, struct spvd_bytes code,
                              struct spvd_arena *arena, struct spvd_buffer *out)
{
    const char *path = write_disassembly(arena, code);
    const struct spvd_site *site;
    for (uint32_t i = 0; path && (site = spvd_site_at(table, i)); i++) {
        for (uint32_t k = 1; is_block(table, site) && k <= site->size; k++) {
            struct counted_line row = { path, site->offset + k, site->index };
            spvd_buffer_append(out, &row, sizeof(row));
        }
    }
}

bool list_counted_lines(const struct spvd_site_table *table, struct spvd_bytes code,
                        struct spvd_arena *arena, struct spvd_buffer *out)
{
    list_source_lines(table, arena, out);
    if (out->size == 0 && code.size > 0)
        list_instructions(table, code, arena, out);
    return out->size > 0 && !out->failed;
}
