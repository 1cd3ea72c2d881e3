/* Removing entries, to keep the file within its budget. */
#include "cache/connection.h"

/* A leaf and its parent in a table and its index, each of which may split. */
#define ROW_OVERHEAD ((uint64_t)6 * CACHE_PAGE_SIZE)

int cache_read_ids(struct spvd_cache *cache, sqlite3_stmt *query, struct cache_ids *out)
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

int cache_find_ids(struct spvd_cache *cache, const struct spvd_hash *key, struct cache_ids *out)
{
    cache_bind_hash(cache->queries[QUERY_ENTRY], 1, key);
    return cache_read_ids(cache, cache->queries[QUERY_ENTRY], out);
}

int cache_drop_entry(struct spvd_cache *cache, const struct cache_ids *ids)
{
    int r = cache_run_on(cache, QUERY_DROP_ENTRY, ids->entry, 0);
    if (r == 0 && sqlite3_changes(cache->db) == 0)
        return SPVD_FAIL(&cache->problem, -EUCLEAN, "an index names an entry that is not there");
    if (r == 0)
        r = cache_run_on(cache, QUERY_DROP_USES, ids->entry, 0);
    if (r == 0)
        r = cache_run_on(cache, QUERY_DROP_NAMES, ids->entry, 0);
    for (int part = 0; r == 0 && part < PARTS; part++)
        r = cache_run_on(cache, QUERY_DROP_UNUSED_BLOB, ids->blobs[part], 0);
    return r;
}

/* Once no entry is left, the counts of programs go. */
static int evict_oldest(struct spvd_cache *cache)
{
    struct cache_ids ids;
    int r = cache_will_write(cache, CACHE_ENTRY_OVERHEAD);
    if (r == 0)
        r = cache_read_ids(cache, cache->queries[QUERY_OLDEST], &ids);
    if (r == 0) {
        r = cache_drop_entry(cache, &ids);
        cache->evictions += r == 0;
    } else if (r == -ENOENT) {
        r = cache_run_on(cache, QUERY_DROP_IDLE_PROGRAMS, 0, 0);
        if (r == 0 && sqlite3_changes(cache->db) == 0)
            return SPVD_FAIL(&cache->problem, -EUCLEAN, "it is full, yet has no entries");
    }
    return r;
}

int cache_make_room(struct spvd_cache *cache, uint64_t bytes)
{
    const uint64_t target = cache->file_budget - bytes;
    for (;;) {
        uint64_t all = 0, unused = 0;
        int r = cache_count_pages(cache, QUERY_FILE_PAGES, &all);
        if (r == 0 && all > target)
            r = cache_count_pages(cache, QUERY_FREE_PAGES, &unused);
        if (r < 0 || all - unused <= target)
            return r;
        r = evict_oldest(cache);
        if (r < 0)
            return r;
    }
}

int cache_will_add_row(struct spvd_cache *cache)
{
    const int r = cache_make_room(cache, ROW_OVERHEAD);
    return r < 0 ? r : cache_will_write(cache, ROW_OVERHEAD);
}

int spvd_cache_trim(struct spvd_cache *cache)
{
    int r = cache_make_room(cache, 0);
    return r < 0 ? r : cache_shrink_to(cache, cache->file_budget);
}
