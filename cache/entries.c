#include <stdlib.h>

#include "cache/connection.h"

#define ROWS_PER_PAGE 512
/* The entry's own leaf, and the two of the index by use that it moves between. */
#define TOUCH_OVERHEAD ((uint64_t)4 * CACHE_PAGE_SIZE)

enum part { PARAMETERS, MODULE, RESULT, PARTS };

struct entry_ids {
    int64_t entry;
    int64_t blobs[PARTS];
};

static int read_ids(struct spvd_cache *cache, sqlite3_stmt *query, struct entry_ids *out)
{
    int r = cache_step(cache, query);
    if (r < 0)
        return r;
    out->entry = sqlite3_column_int64(query, 0);
    for (int part = 0; part < PARTS; part++)
        out->blobs[part] = sqlite3_column_int64(query, 1 + part);
    sqlite3_reset(query);
    return 0;
}

static int find_ids(struct spvd_cache *cache, const struct spvd_hash *key, struct entry_ids *out)
{
    cache_bind_hash(cache->queries[QUERY_ENTRY], 1, key);
    return read_ids(cache, cache->queries[QUERY_ENTRY], out);
}

int spvd_cache_get(struct spvd_cache *cache, const struct spvd_hash *key,
                   struct spvd_buffer *result)
{
    sqlite3_stmt *query = cache->queries[QUERY_RESULT];
    cache_bind_hash(query, 1, key);
    int r = cache_step(cache, query);
    if (r < 0)
        return r;
    const struct spvd_hash stored = cache_column_hash(query, 0);
    r = cache_blob_unpack(cache, query, 1, result);
    sqlite3_reset(query);
    if (r < 0)
        return r;
    const struct spvd_hash seal = spvd_hash_join(*key, spvd_hash_of(spvd_buffer_bytes(result)));
    return spvd_hash_equal(&seal, &stored) ? 0 : cache_damaged(cache);
}

int spvd_cache_get_request(struct spvd_cache *cache, const struct spvd_hash *key,
                           struct spvd_buffer *parameters, struct spvd_buffer *module)
{
    struct entry_ids ids;
    int r = find_ids(cache, key, &ids);
    if (r == 0)
        r = cache_blob_load(cache, ids.blobs[PARAMETERS], parameters);
    return r < 0 ? r : cache_blob_load(cache, ids.blobs[MODULE], module);
}

int spvd_cache_list(struct spvd_cache *cache, uint64_t *cursor,
                    void (*visit)(void *user, const struct spvd_cache_row *row), void *user)
{
    sqlite3_stmt *query = cache->queries[QUERY_PAGE];
    sqlite3_bind_int64(query, 1, (int64_t)*cursor);
    sqlite3_bind_int(query, 2, ROWS_PER_PAGE);
    struct spvd_buffer parameters = { 0 };
    int r, rows = 0;
    for (; (r = cache_step(cache, query)) == 0; rows++) {
        *cursor = (uint64_t)sqlite3_column_int64(query, 0);
        struct spvd_cache_row row = { .key = cache_column_hash(query, 1),
                                      .identity = cache_column_hash(query, 2),
                                      .used_us = (uint64_t)sqlite3_column_int64(query, 3),
                                      .hits = (uint64_t)sqlite3_column_int64(query, 4),
                                      .module_size = (uint64_t)sqlite3_column_int64(query, 6),
                                      .result_size = (uint64_t)sqlite3_column_int64(query, 7) };
        if (cache_blob_load(cache, sqlite3_column_int64(query, 5), &parameters) == 0)
            row.parameters = spvd_buffer_bytes(&parameters);
        visit(user, &row);
    }
    spvd_buffer_free(&parameters);
    if (rows < ROWS_PER_PAGE)
        *cursor = 0;
    return r == -ENOENT ? 0 : r;
}

static int drop_entry(struct spvd_cache *cache, const struct entry_ids *ids)
{
    int r = cache_will_write(cache, CACHE_ENTRY_OVERHEAD);
    sqlite3_bind_int64(cache->queries[QUERY_DROP_ENTRY], 1, ids->entry);
    if (r == 0)
        r = cache_run(cache, cache->queries[QUERY_DROP_ENTRY]);
    if (r == 0 && sqlite3_changes(cache->db) == 0)
        return SPVD_FAIL(&cache->problem, -EUCLEAN, "an index names an entry that is not there");
    for (int part = 0; r == 0 && part < PARTS; part++)
        r = cache_blob_release(cache, ids->blobs[part]);
    return r;
}

int spvd_cache_forget(struct spvd_cache *cache, const struct spvd_hash *key)
{
    struct entry_ids ids;
    int r = find_ids(cache, key, &ids);
    if (r == 0)
        return drop_entry(cache, &ids);
    return r == -ENOENT ? 0 : r;
}

/* -ENOENT if there are no entries. */
static int evict_oldest(struct spvd_cache *cache)
{
    struct entry_ids ids;
    int r = read_ids(cache, cache->queries[QUERY_OLDEST], &ids);
    if (r == 0)
        r = drop_entry(cache, &ids);
    cache->evictions += r == 0;
    return r;
}

static int evict_down_to(struct spvd_cache *cache, uint64_t target)
{
    for (;;) {
        uint64_t all = 0, unused = 0;
        int r = cache_count_pages(cache, QUERY_FILE_PAGES, &all);
        if (r == 0 && all > target)
            r = cache_count_pages(cache, QUERY_FREE_PAGES, &unused);
        if (r < 0 || all - unused <= target)
            return r;
        r = evict_oldest(cache);
        if (r == -ENOENT)
            return SPVD_FAIL(&cache->problem, -EUCLEAN, "it is full, yet has no entries");
        if (r < 0)
            return r;
    }
}

/* Evicts until the file has room for blobs of that size. */
static int make_room(struct spvd_cache *cache, uint64_t bytes)
{
    if (bytes > cache->log_budget / 2)
        return SPVD_FAIL(&cache->problem, -EFBIG,
                         "an entry of %llu KiB is too large for this size limit",
                         (unsigned long long)bytes >> 10);
    /* Each page of a blob spends a few bytes on links. */
    return evict_down_to(cache, cache->file_budget - bytes - bytes / 256 - CACHE_ENTRY_OVERHEAD);
}

int spvd_cache_trim(struct spvd_cache *cache)
{
    int r = evict_down_to(cache, cache->file_budget);
    return r < 0 ? r : cache_shrink_to(cache, cache->file_budget);
}

static int add_entry(struct spvd_cache *cache, const struct spvd_cache_entry *entry,
                     struct cache_blob blobs[PARTS])
{
    uint64_t bytes = 0;
    for (int part = 0; part < PARTS; part++)
        bytes += blobs[part].packed.size;
    int r = spvd_cache_forget(cache, &entry->key);
    if (r == 0)
        r = make_room(cache, bytes);
    if (r == 0)
        r = cache_will_write(cache, bytes + CACHE_ENTRY_OVERHEAD);
    for (int part = 0; r == 0 && part < PARTS; part++)
        r = cache_blob_store(cache, &blobs[part]);
    if (r < 0)
        return r;

    const struct spvd_hash seal = spvd_hash_join(entry->key, blobs[RESULT].hash);
    sqlite3_stmt *query = cache->queries[QUERY_ADD_ENTRY];
    cache_bind_hash(query, 1, &entry->key);
    cache_bind_hash(query, 2, &entry->identity);
    cache_bind_hash(query, 3, &seal);
    sqlite3_bind_int64(query, 4, (int64_t)entry->used_us);
    for (int part = 0; part < PARTS; part++)
        sqlite3_bind_int64(query, 5 + part, blobs[part].id);
    sqlite3_bind_int64(query, 8, (int64_t)entry->hits);
    return cache_run(cache, query);
}

int spvd_cache_put(struct spvd_cache *cache, const struct spvd_cache_entry *entry)
{
    struct cache_blob blobs[PARTS] = { { .id = 0 } };
    bool packed = cache_blob_pack(entry->parameters, &blobs[PARAMETERS]) &&
                  cache_blob_pack(entry->module, &blobs[MODULE]) &&
                  cache_blob_pack(entry->result, &blobs[RESULT]);
    int r =
        packed ? add_entry(cache, entry, blobs) : SPVD_FAIL(&cache->problem, -EIO, "out of memory");
    for (int part = 0; part < PARTS; part++)
        spvd_buffer_free(&blobs[part].packed);
    return r;
}

struct row_touch {
    int64_t id;
    uint32_t hits;
};

static int by_id(const void *a, const void *b)
{
    const struct row_touch *left = a, *right = b;
    return (left->id > right->id) - (left->id < right->id);
}

/* In the order of the rows, so that each page is written once and not for each row. */
static int touch_rows(struct spvd_cache *cache, struct row_touch *rows, size_t count,
                      uint64_t used_us)
{
    qsort(rows, count, sizeof(*rows), by_id);
    sqlite3_stmt *query = cache->queries[QUERY_TOUCH];
    int r = 0;
    for (size_t i = 0; r == 0 && i < count; i++) {
        sqlite3_bind_int64(query, 1, rows[i].id);
        sqlite3_bind_int64(query, 2, rows[i].hits);
        sqlite3_bind_int64(query, 3, (int64_t)used_us);
        r = cache_will_write(cache, TOUCH_OVERHEAD);
        if (r == 0)
            r = cache_run(cache, query);
    }
    return r;
}

int spvd_cache_touch(struct spvd_cache *cache, const struct spvd_cache_touch *touches, size_t count,
                     uint64_t used_us)
{
    if (count == 0)
        return 0;
    struct row_touch *rows = calloc(count, sizeof(*rows));
    if (!rows)
        return SPVD_FAIL(&cache->problem, -EIO, "out of memory");
    /* One transaction for all the lookups. */
    int r = cache_will_write(cache, 0);
    size_t found = 0;
    for (size_t i = 0; (r == 0 || r == -ENOENT) && i < count; i++) {
        cache_bind_hash(cache->queries[QUERY_ID], 1, &touches[i].key);
        rows[found].hits = touches[i].hits;
        r = cache_run_for_number(cache, cache->queries[QUERY_ID], &rows[found].id);
        found += r == 0;
    }
    if (r == 0 || r == -ENOENT)
        r = touch_rows(cache, rows, found, used_us);
    free(rows);
    return r;
}

static int check_structure(struct spvd_cache *cache)
{
    int64_t sound = 0;
    int r = cache_ask_number(cache, "SELECT integrity_check = 'ok' FROM pragma_integrity_check",
                             &sound);
    if (r == 0 && !sound)
        return SPVD_FAIL(&cache->problem, -EUCLEAN, "it fails SQLite's integrity check");
    return r;
}

static void collect_key(void *keys, const struct spvd_cache_row *row)
{
    spvd_buffer_append(keys, &row->key, sizeof(row->key));
}

int spvd_cache_verify(struct spvd_cache *cache, uint64_t *cursor, uint64_t *checked,
                      uint64_t *damaged)
{
    struct spvd_buffer keys = { 0 }, scratch = { 0 };
    int r = *cursor == 0 ? check_structure(cache) : 0;
    if (r == 0)
        r = spvd_cache_list(cache, cursor, collect_key, &keys);
    for (size_t at = 0; r == 0 && at < keys.size; at += sizeof(struct spvd_hash)) {
        const struct spvd_hash *key = (const void *)(keys.data + at);
        r = spvd_cache_get(cache, key, &scratch);
        if (r == 0)
            r = spvd_cache_get_request(cache, key, &scratch, &scratch);
        ++*checked;
        if (r == -EBADMSG || r == -ENOENT) {
            ++*damaged;
            r = spvd_cache_forget(cache, key);
        }
    }
    spvd_buffer_free(&keys);
    spvd_buffer_free(&scratch);
    return r;
}
