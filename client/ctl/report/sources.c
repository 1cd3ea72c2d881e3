#include "client/ctl/report/sources.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "client/ctl/json.h"
#include "client/ctl/report/memory.h"
#include "client/ctl/report/paths.h"
#include "common/files.h"
#include "common/hash.h"
#include "common/text.h"
#include "common/utf8.h"

#define MAX_SOURCE_SIZE ((size_t)16 << 20)
#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"
#define SPACES " \t\r\n"

void sources_start(struct sources *sources, const char *folder)
{
    *sources = (struct sources){ folder,        json_array(),  json_object(),
                                 json_object(), json_object(), json_array() };
}

void sources_free(struct sources *sources)
{
    json_decref(sources->list);
    json_decref(sources->numbers_by_name);
    json_decref(sources->numbers_by_text);
    json_decref(sources->files_tried);
    json_decref(sources->in_use);
}

/* A comment in another encoding must not cost the whole file, so each bad byte is replaced, as it
 * is in a report. */
static json_t *line_json(const char *line, size_t size)
{
    struct spvd_buffer text = { 0 };
    for (size_t at = 0; at < size;) {
        uint32_t character;
        const size_t length = spvd_utf8_read(line + at, size - at, &character);
        must_append(&text, length ? line + at : REPLACEMENT_CHARACTER,
                    length ? length : strlen(REPLACEMENT_CHARACTER));
        at += MAX(length, 1);
    }
    json_t *string = json_stringn(text.data ? (const char *)text.data : "", text.size);
    spvd_buffer_free(&text);
    return string;
}

static json_t *lines_json(const char *text)
{
    json_t *lines = json_array();
    if (strncmp(text, SPVD_BYTE_ORDER_MARK, strlen(SPVD_BYTE_ORDER_MARK)) == 0)
        text += strlen(SPVD_BYTE_ORDER_MARK);
    while (*text) {
        const size_t length = strcspn(text, "\r\n");
        json_array_append_new(lines, line_json(text, length));
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
    return lines;
}

static size_t add(struct sources *sources, const char *name, const char *origin, const char *text)
{
    char *all = must_format("%s\n%s\n%s", name, origin, text);
    const struct spvd_hash hash = spvd_hash_of((struct spvd_bytes){ all, strlen(all) });
    const struct spvd_hash_text key = spvd_hash_hex(&hash);
    free(all);
    const json_t *known = json_object_get(sources->numbers_by_text, key.text);
    if (known)
        return (size_t)json_integer_value(known);

    const size_t number = json_array_size(sources->list);
    json_array_append_new(sources->list, json_pack("{s:s, s:s, s:o}", "name", name, "origin",
                                                   origin, "lines", lines_json(text)));
    json_array_append_new(sources->in_use, json_null());
    json_object_set_new(sources->numbers_by_text, key.text, json_integer((json_int_t)number));
    if (!json_object_get(sources->numbers_by_name, name))
        json_object_set_new(sources->numbers_by_name, name, json_array());
    json_array_append_new(json_object_get(sources->numbers_by_name, name),
                          json_integer((json_int_t)number));
    return number;
}

void sources_add_embedded(struct sources *sources, const char *name, const char *text)
{
    json_t *valid_name = line_json(name, strlen(name));
    add(sources, json_string_value(valid_name), "module", text);
    json_decref(valid_name);
}

/* A report may have only the start of a long line. */
static bool starts_like(const char *line, const char *quoted)
{
    for (;; line++, quoted++) {
        line += strspn(line, SPACES);
        quoted += strspn(quoted, SPACES);
        if (!*quoted || *line != *quoted)
            return !*quoted;
    }
}

static const json_t *find(const struct sources *sources, struct source_line line,
                          const char *origin)
{
    size_t i;
    json_t *number;
    json_array_foreach (json_object_get(sources->numbers_by_name, line.file), i, number) {
        const json_t *source = json_array_get(sources->list, (size_t)json_integer_value(number));
        const char *text = json_string_value(
            json_array_get(json_object_get(source, "lines"), (size_t)line.number - 1));
        if (text && strcmp(text_of(source, "origin"), origin) == 0 && starts_like(text, line.text))
            return number;
    }
    return NULL;
}

bool sources_have_embedded(const struct sources *sources, struct source_line line)
{
    return find(sources, line, "module") != NULL;
}

/* The name comes from a shader, and so may be that of a pipe, a device or a binary file. */
static void try_file(struct sources *sources, const char *name)
{
    if (json_object_get(sources->files_tried, name))
        return;
    json_object_set_new(sources->files_tried, name, json_true());
    char *path = path_from_here(sources->folder, name);
    struct spvd_buffer text = { 0 };
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
        spvd_file_read(path, MAX_SOURCE_SIZE, &text) == 0) {
        must_append(&text, "", 1);
        if (strlen((const char *)text.data) + 1 == text.size)
            add(sources, name, "file", (const char *)text.data);
    }
    spvd_buffer_free(&text);
    free(path);
}

size_t sources_find(struct sources *sources, struct source_line line)
{
    const json_t *number = find(sources, line, "module");
    if (!number) {
        try_file(sources, line.file);
        number = find(sources, line, "file");
    }
    const size_t found =
        number ? (size_t)json_integer_value(number) : add(sources, line.file, "report", "");
    json_array_set(sources->in_use, found, json_array_get(sources->list, found));
    return found;
}
