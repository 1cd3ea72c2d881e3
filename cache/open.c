#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cache/connection.h"
#include "common/files.h"

#define READER_PATIENCE_MS 50
#define WRITER_PATIENCE_MS 2000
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
    disconnect(cache);
    if (cache->lock_fd >= 0)
        close(cache->lock_fd);
    free(cache);
}

bool spvd_cache_has_moved(struct spvd_cache *cache)
{
    int moved = 0;
    sqlite3_file_control(cache->db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved != 0;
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
    sqlite3_db_config(cache->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_busy_timeout(cache->db,
                         flags == SQLITE_OPEN_READONLY ? READER_PATIENCE_MS : WRITER_PATIENCE_MS);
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
    if (version != spvd_cache_schema_version())
        return SPVD_FAIL(&cache->problem, -EIO, "it is empty, or has an older schema");
    /* Most pages that pass through are a blob's, and are read once. A small cache reuses memory
     * that is still in the processor's. */
    int r = cache_execute(cache, "PRAGMA cache_size = 64");
    return r < 0 ? r : cache_prepare_queries(cache);
}

static int apply_settings(struct spvd_cache *cache)
{
    /* The first two count only before the third. Debian's default would zero each freed page,
     * through the log. */
    int r = cache_execute(cache, "PRAGMA page_size = " NUMBER_TEXT(CACHE_PAGE_SIZE));
    int64_t vacuum = 0, logged = 0;
    if (r == 0)
        r = cache_ask_number(cache, "PRAGMA auto_vacuum", &vacuum);
    if (r == 0 && vacuum == 0)
        r = cache_execute(cache, "PRAGMA auto_vacuum = INCREMENTAL");
    if (r == 0)
        r = cache_execute(cache, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                                 "PRAGMA secure_delete = OFF; PRAGMA temp_store = MEMORY");
    if (r == 0)
        r = cache_ask_number(cache, "SELECT journal_mode = 'wal' FROM pragma_journal_mode",
                             &logged);
    if (r == 0 && !logged)
        return SPVD_FAIL(&cache->problem, -EIO, "its file system cannot keep SQLite's log");
    return r;
}

static int open_writer(struct spvd_cache *cache, const char *path, uint64_t max_size)
{
    int version = connect_to(cache, path, "", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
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

static int system_failure(struct spvd_cache *cache, const char *action, int code)
{
    char text[128];
    return SPVD_FAIL(&cache->problem, -EIO, "cannot %s: %s", action,
                     strerror_r(code, text, sizeof(text)));
}

/* A file of its own: closing any descriptor of the database would drop SQLite's locks. */
static int take_lock(struct spvd_cache *cache, const char *path)
{
    char name[PATH_MAX];
    if ((size_t)snprintf(name, sizeof(name), "%s.lock", path) >= sizeof(name))
        return system_failure(cache, "lock it", ENAMETOOLONG);
    int r = spvd_make_parents(path, 0700);
    if (r < 0)
        return system_failure(cache, "make its folder", -r);
    r = spvd_file_lock(name);
    if (r == -EAGAIN)
        return SPVD_FAIL(&cache->problem, -EIO, "another daemon writes it");
    if (r < 0)
        return system_failure(cache, "write beside it", -r);
    cache->lock_fd = r;
    return 0;
}

static int set_aside(struct spvd_cache *cache, const char *path, struct spvd_error *note)
{
    char name[PATH_MAX + 32], from[PATH_MAX + 64], to[PATH_MAX + 64];
    unsigned number = 0;
    do
        snprintf(name, sizeof(name), "%s.ruined-%u", path, ++number);
    while (access(name, F_OK) == 0);

    static const char *const endings[] = { "-shm", "-wal", "-journal", "" };
    for (size_t i = 0; i < ARRAY_LEN(endings); i++) {
        snprintf(from, sizeof(from), "%s%s", path, endings[i]);
        snprintf(to, sizeof(to), "%s%s", name, endings[i]);
        if (rename(from, to) < 0 && errno != ENOENT)
            return system_failure(cache, "set the ruined file aside", errno);
    }
    spvd_error_format(note, "the cache was ruined; it is kept as %s, and a new one begun", name);
    return 0;
}

static int open_for_writing(struct spvd_cache *cache, const char *path, bool ruined,
                            uint64_t max_size, struct spvd_error *note)
{
    int r = take_lock(cache, path);
    if (r == 0)
        r = ruined ? -EUCLEAN : open_writer(cache, path, max_size);
    if (r != -EUCLEAN)
        return r;
    disconnect(cache);
    r = set_aside(cache, path, note);
    return r < 0 ? r : open_writer(cache, path, max_size);
}

int spvd_cache_open(const char *path, enum spvd_cache_mode mode, uint64_t max_size,
                    struct spvd_cache **out, struct spvd_error *note)
{
    spvd_error_format(note, "%s", "");
    struct spvd_cache *cache = calloc(1, sizeof(*cache));
    if (!cache)
        return SPVD_FAIL(note, -EIO, "out of memory");
    cache->lock_fd = -1;
    int r = mode == SPVD_CACHE_READ
                ? open_reader(cache, path)
                : open_for_writing(cache, path, mode == SPVD_CACHE_START_OVER, max_size, note);
    if (r < 0) {
        spvd_error_format(note, "%s", cache->problem.message);
        spvd_cache_close(cache);
        return r;
    }
    *out = cache;
    return 0;
}
