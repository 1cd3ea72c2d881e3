#include <stdlib.h>

#include "cache/connection.h"

#define TEXT_OF(number) #number
#define NUMBER_TEXT(macro) TEXT_OF(macro)

static void disconnect(struct spvd_cache *cache)
{
    for (size_t i = 0; i < QUERY_KINDS; i++) {
        sqlite3_finalize(cache->queries[i]);
        cache->queries[i] = NULL;
    }
    sqlite3_close(cache->db);
    cache->db = NULL;
}

void spvd_cache_close(struct spvd_cache *cache)
{
    if (!cache)
        return;
    if (cache->db && cache->plain_methods && spvd_cache_was_replaced(cache))
        cache_disown_log(cache);
    disconnect(cache);
    cache_release_file(cache);
    free(cache);
}

/* Returns the file's schema version. Nothing is written until the caller has seen that. */
static int connect_to(struct spvd_cache *cache, const char *path, const char *options, int flags)
{
    sqlite3_str *uri = sqlite3_str_new(NULL);
    sqlite3_str_appendall(uri, "file:");
    for (const char *at = path; *at; at++)
        sqlite3_str_appendf(uri, "%%%02x", (unsigned char)*at);
    sqlite3_str_appendall(uri, options);
    char *name = sqlite3_str_finish(uri);
    if (!name)
        return SPVD_FAIL(&cache->problem, -EIO, "out of memory");
    int code =
        sqlite3_open_v2(name, &cache->db, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    sqlite3_free(name);
    if (!cache->db)
        return SPVD_FAIL(&cache->problem, -EIO, "out of memory");
    if (code != SQLITE_OK)
        return cache_fail(cache, code);
    if (flags & SQLITE_OPEN_READWRITE)
        cache_guard_file(cache);
    sqlite3_db_config(cache->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_busy_timeout(cache->db, flags == SQLITE_OPEN_READONLY ? CACHE_READER_PATIENCE_MS
                                                                  : CACHE_WRITER_PATIENCE_MS);
    return cache_read_version(cache);
}

static int open_reader(struct spvd_cache *cache, const char *path)
{
    int version = connect_to(cache, path, "", SQLITE_OPEN_READONLY);
    if (version == -EIO) {
        /* Even a reader makes the log's index, which a read-only or full disk does not allow. */
        disconnect(cache);
        version = connect_to(cache, path, "?immutable=1", SQLITE_OPEN_READONLY);
    }
    if (version < 0)
        return version;
    int r = cache_read_as_current(cache, version);
    /* Most pages that pass through are a blob's, and are read once. A small cache reuses memory
     * that is still in the processor's. */
    if (r == 0)
        r = cache_execute(cache, "PRAGMA cache_size = 64");
    return r < 0 ? r : cache_prepare_queries(cache);
}

static int apply_settings(struct spvd_cache *cache)
{
    /* The first two count only before the third. Debian's default would zero each freed page,
     * through the log; FAST zeroes only what it writes anyway. */
    int r = cache_execute(cache, "PRAGMA page_size = " NUMBER_TEXT(CACHE_PAGE_SIZE));
    int64_t vacuum = 0, logged = 0;
    if (r == 0)
        r = cache_ask_number(cache, "PRAGMA auto_vacuum", &vacuum);
    if (r == 0 && vacuum == 0)
        r = cache_execute(cache, "PRAGMA auto_vacuum = INCREMENTAL");
    if (r == 0)
        r = cache_execute(cache, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                                 "PRAGMA secure_delete = FAST; PRAGMA temp_store = MEMORY");
    if (r == 0)
        r = cache_ask_number(cache, "SELECT journal_mode = 'wal' FROM pragma_journal_mode",
                             &logged);
    if (r == 0 && !logged)
        return SPVD_FAIL(&cache->problem, -EIO, "its file system cannot keep SQLite's log");
    return r;
}

static int open_writer(struct spvd_cache *cache, uint64_t max_size)
{
    int version = connect_to(cache, cache->real_path, "", SQLITE_OPEN_READWRITE);
    if (version < 0)
        return version;
    if (sqlite3_db_readonly(cache->db, "main"))
        return SPVD_FAIL(&cache->problem, -EIO, "it is read-only");
    int r = apply_settings(cache);
    if (r == 0)
        r = cache_set_budgets(cache, max_size);
    if (r == 0)
        r = cache_migrate(cache, version);
    if (r == 0)
        r = cache_prepare_queries(cache);
    if (r == 0)
        sqlite3_db_config(cache->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    return r;
}

static int open_for_writing(struct spvd_cache *cache, const char *path, bool ruined,
                            uint64_t max_size, struct spvd_error *message)
{
    int r = cache_take_file(cache, path);
    if (r == 0)
        r = ruined ? -EUCLEAN : open_writer(cache, max_size);
    if (r != -EUCLEAN)
        return r;
    disconnect(cache);
    r = cache_set_file_aside(cache, message);
    return r < 0 ? r : open_writer(cache, max_size);
}

int spvd_cache_open(const char *path, enum spvd_cache_mode mode, uint64_t max_size,
                    struct spvd_cache **out, struct spvd_error *message)
{
    spvd_error_format(message, "%s", "");
    struct spvd_cache *cache = calloc(1, sizeof(*cache));
    if (!cache)
        return SPVD_FAIL(message, -EIO, "out of memory");
    cache->lock_fd = cache->file_fd = -1;
    int r = mode == SPVD_CACHE_READ
                ? open_reader(cache, path)
                : open_for_writing(cache, path, mode == SPVD_CACHE_START_OVER, max_size, message);
    if (r < 0) {
        spvd_error_format(message, "%s", cache->problem.message);
        spvd_cache_close(cache);
        return r;
    }
    *out = cache;
    return 0;
}

int spvd_cache_erase(const char *path, struct spvd_error *problem)
{
    struct spvd_cache cache = { .lock_fd = -1, .file_fd = -1 };
    int r = cache_take_file(&cache, path);
    if (r == 0 && open_reader(&cache, cache.real_path) == -ENOTSUP)
        r = -ENOTSUP;
    disconnect(&cache);
    if (r == 0)
        r = cache_erase_files(&cache);
    cache_release_file(&cache);
    if (r < 0)
        *problem = cache.problem;
    return r;
}
