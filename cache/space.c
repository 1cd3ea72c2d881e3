/* Keeping the file and its log within the limit at every moment. An eighth of the limit is the
 * log's: it is folded into the file when a quarter full, and no transaction may fill the rest. */
#include <stdio.h>
#include <sys/stat.h>

#include "cache/connection.h"

#define MIN_LOG_BUDGET ((uint64_t)384 << 10)
#define MAX_STEP ((uint64_t)8 << 20)
#define LOG_FRAME_SIZE (CACHE_PAGE_SIZE + 24)
/* The log's index grows by blocks of this size, one for each 4,000 pages or so. */
#define LOG_INDEX_BLOCK ((uint64_t)32 << 10)

static uint64_t log_step(const struct spvd_cache *cache)
{
    return MIN(cache->log_budget / 4, MAX_STEP);
}

static int record_log_size(void *user, sqlite3 *db, const char *name, int frames)
{
    (void)db, (void)name;
    ((struct spvd_cache *)user)->log_bytes = (uint64_t)frames * LOG_FRAME_SIZE;
    return SQLITE_OK;
}

int cache_set_budgets(struct spvd_cache *cache, uint64_t max_size)
{
    max_size = MAX(max_size, SPVD_CACHE_MIN_SIZE);
    cache->log_budget = MAX(max_size / 8, MIN_LOG_BUDGET);
    cache->file_budget = max_size - cache->log_budget - cache->log_budget / 256 - LOG_INDEX_BLOCK;
    /* This also turns SQLite's own checkpoints off, which give up when a reader is in the way. */
    sqlite3_wal_hook(cache->db, record_log_size, cache);
    char sql[64];
    snprintf(sql, sizeof(sql), "PRAGMA journal_size_limit = %llu",
             (unsigned long long)log_step(cache) * 2);
    return cache_execute(cache, sql);
}

static int checkpoint(struct spvd_cache *cache, int mode)
{
    int code = sqlite3_wal_checkpoint_v2(cache->db, NULL, mode, NULL, NULL);
    if (code != SQLITE_OK)
        return cache_fail(cache, code);
    cache->log_bytes = 0;
    return 0;
}

int spvd_cache_commit(struct spvd_cache *cache)
{
    cache->transaction_bytes = 0;
    return sqlite3_get_autocommit(cache->db) ? 0 : cache_execute(cache, "COMMIT");
}

int cache_will_write(struct spvd_cache *cache, uint64_t bytes)
{
    int r = cache->transaction_bytes + bytes > log_step(cache) ? spvd_cache_commit(cache) : 0;
    if (r == 0 && sqlite3_get_autocommit(cache->db)) {
        /* If another program's open read prevents this, nothing is written until it ends. */
        if (cache->log_bytes > log_step(cache))
            r = checkpoint(cache, SQLITE_CHECKPOINT_RESTART);
        if (r == 0)
            r = cache_execute(cache, "BEGIN IMMEDIATE");
    }
    if (r == 0)
        cache->transaction_bytes += bytes;
    return r;
}

int cache_count_pages(struct spvd_cache *cache, enum cache_query query, uint64_t *bytes)
{
    int64_t pages = 0;
    int r = cache_run_for_number(cache, cache->queries[query], &pages);
    *bytes = (uint64_t)pages * CACHE_PAGE_SIZE;
    return r;
}

int cache_shrink_to(struct spvd_cache *cache, uint64_t target)
{
    /* Moving a page also rewrites those that point to it. */
    char sql[64];
    snprintf(sql, sizeof(sql), "PRAGMA incremental_vacuum(%llu)",
             (unsigned long long)log_step(cache) / CACHE_PAGE_SIZE / 4);
    for (uint64_t before = UINT64_MAX;;) {
        uint64_t all = 0;
        int r = cache_count_pages(cache, QUERY_FILE_PAGES, &all);
        if (r == 0 && (all <= target || all >= before)) {
            r = spvd_cache_commit(cache);
            return r < 0 ? r : checkpoint(cache, SQLITE_CHECKPOINT_TRUNCATE);
        }
        before = all;
        if (r == 0)
            r = cache_will_write(cache, log_step(cache));
        if (r == 0)
            r = cache_execute(cache, sql);
        if (r < 0)
            return r;
    }
}

void spvd_cache_fold_log(struct spvd_cache *cache)
{
    if (cache->log_bytes == 0)
        return;
    /* This is not worth a wait for another program's open read. */
    sqlite3_busy_timeout(cache->db, CACHE_READER_PATIENCE_MS);
    checkpoint(cache, SQLITE_CHECKPOINT_TRUNCATE);
    sqlite3_busy_timeout(cache->db, CACHE_WRITER_PATIENCE_MS);
}

uint64_t spvd_cache_evictions(const struct spvd_cache *cache)
{
    return cache->evictions;
}

int spvd_cache_compact(struct spvd_cache *cache)
{
    return cache_shrink_to(cache, 0);
}

int spvd_cache_measure(struct spvd_cache *cache, const struct spvd_hash *identity,
                       struct spvd_cache_usage *out)
{
    static const char *const endings[] = { "", "-wal", "-shm" };
    *out = (struct spvd_cache_usage){ 0 };
    for (size_t i = 0; i < ARRAY_LEN(endings); i++) {
        char *path = sqlite3_mprintf("%s%s", sqlite3_db_filename(cache->db, "main"), endings[i]);
        struct stat file;
        if (path && stat(path, &file) == 0)
            out->bytes += (uint64_t)file.st_size;
        sqlite3_free(path);
    }
    sqlite3_stmt *query = cache->queries[QUERY_COUNT];
    cache_bind_hash(query, 1, identity);
    const int r = cache_step(cache, query);
    if (r == 0) {
        out->entries = (uint64_t)sqlite3_column_int64(query, 0);
        out->stale = (uint64_t)sqlite3_column_int64(query, 1);
        sqlite3_reset(query);
    }
    return r;
}
