/* The entries as people see them. */
#include <stdio.h>

#include "cache/connection.h"
#include "common/module_names.h"

#define ROWS_PER_PAGE 512
#define SWAPPED_MAGIC 0x03022307u

struct names {
    char source[256], entry_point[128];
};

/* Takes a copy of the module. Of a long path it keeps the end. */
static struct names read_names(struct spvd_buffer *module)
{
    uint32_t *words = (void *)module->data;
    const size_t count = module->size / sizeof(*words);
    if (count > 0 && words[0] == SWAPPED_MAGIC)
        for (size_t i = 0; i < count; i++)
            words[i] = __builtin_bswap32(words[i]);
    const char *source = spvd_module_source_file(words, count, NULL, NULL);
    const char *entry_point = spvd_module_entry_point(words, count);
    struct names names = { "", "" };
    if (source)
        snprintf(names.source, sizeof(names.source), "%s",
                 source + strlen(source) - MIN(strlen(source), sizeof(names.source) - 1));
    if (entry_point)
        snprintf(names.entry_point, sizeof(names.entry_point), "%s", entry_point);
    spvd_make_printable(names.source);
    spvd_make_printable(names.entry_point);
    return names;
}

int cache_store_names(struct spvd_cache *cache, int64_t entry, struct spvd_bytes module)
{
    struct spvd_buffer copy = { 0 };
    if (!spvd_buffer_append(&copy, module.data, module.size))
        return 0;
    const struct names names = read_names(&copy);
    spvd_buffer_free(&copy);
    sqlite3_stmt *query = cache->queries[QUERY_ADD_NAMES];
    sqlite3_bind_int64(query, 1, entry);
    sqlite3_bind_text(query, 2, names.source, -1, SQLITE_TRANSIENT);
    sqlite3_bind_text(query, 3, names.entry_point, -1, SQLITE_TRANSIENT);
    return cache_run(cache, query);
}

static const char *column_text(sqlite3_stmt *query, int column)
{
    const unsigned char *text = sqlite3_column_text(query, column);
    return text ? (const char *)text : "";
}

static int read_users(struct spvd_cache *cache, int64_t entry, struct spvd_buffer *out)
{
    sqlite3_stmt *query = cache->queries[QUERY_USERS];
    sqlite3_bind_int64(query, 1, entry);
    out->size = 0;
    int r;
    while ((r = cache_step(cache, query)) == 0)
        spvd_buffer_append(out, column_text(query, 0), strlen(column_text(query, 0)) + 1);
    return r == -ENOENT ? 0 : r;
}

int spvd_cache_list(struct spvd_cache *cache, uint64_t *cursor,
                    void (*visit)(void *user, const struct spvd_cache_row *row), void *user)
{
    sqlite3_stmt *query = cache->queries[QUERY_PAGE];
    sqlite3_bind_int64(query, 1, (int64_t)*cursor);
    sqlite3_bind_int(query, 2, ROWS_PER_PAGE);
    struct spvd_buffer blob = { 0 }, programs = { 0 };
    int r, rows = 0;
    for (; (r = cache_step(cache, query)) == 0; rows++) {
        *cursor = (uint64_t)sqlite3_column_int64(query, 0);
        if ((r = read_users(cache, (int64_t)*cursor, &programs)) < 0)
            break;
        struct spvd_cache_row row = { .key = cache_column_hash(query, 1),
                                      .identity = cache_column_hash(query, 2),
                                      .used_us = (uint64_t)sqlite3_column_int64(query, 3),
                                      .hits = (uint64_t)sqlite3_column_int64(query, 4),
                                      .module_size = (uint64_t)sqlite3_column_int64(query, 6),
                                      .result_size = (uint64_t)sqlite3_column_int64(query, 7),
                                      .programs = spvd_buffer_bytes(&programs),
                                      .source = column_text(query, 9),
                                      .entry_point = column_text(query, 10) };
        struct names names;
        if (sqlite3_column_type(query, 9) == SQLITE_NULL &&
            cache_blob_load(cache, sqlite3_column_int64(query, 8), &blob) == 0) {
            names = read_names(&blob);
            row.source = names.source;
            row.entry_point = names.entry_point;
        }
        if (cache_blob_load(cache, sqlite3_column_int64(query, 5), &blob) == 0)
            row.parameters = spvd_buffer_bytes(&blob);
        visit(user, &row);
    }
    sqlite3_reset(query);
    spvd_buffer_free(&blob);
    spvd_buffer_free(&programs);
    if (rows < ROWS_PER_PAGE)
        *cursor = 0;
    return r == -ENOENT ? 0 : r;
}

int spvd_cache_list_programs(struct spvd_cache *cache,
                             void (*visit)(void *user, const struct spvd_cache_share *share),
                             void *user)
{
    sqlite3_stmt *query = cache->queries[QUERY_SHARES];
    int r;
    while ((r = cache_step(cache, query)) == 0)
        visit(user, &(struct spvd_cache_share){ column_text(query, 0),
                                                (uint64_t)sqlite3_column_int64(query, 1),
                                                (uint64_t)sqlite3_column_int64(query, 2),
                                                (uint64_t)sqlite3_column_int64(query, 3),
                                                (uint64_t)sqlite3_column_int64(query, 4) });
    return r == -ENOENT ? 0 : r;
}
