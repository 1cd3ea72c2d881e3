#include "cache/connection.h"

static const char *const query_texts[QUERY_KINDS] = {
    [QUERY_RESULT] = "SELECT seal, size, packed FROM entries JOIN blobs ON blobs.id = result "
                     "WHERE key = ?",
    [QUERY_ID] = "SELECT id FROM entries WHERE key = ?",
    [QUERY_ENTRY] = "SELECT id, parameters, module, result FROM entries WHERE key = ?",
    [QUERY_PAGE] = "SELECT id, key, identity, used, hits, parameters, "
                   "(SELECT size FROM blobs WHERE id = module), "
                   "(SELECT size FROM blobs WHERE id = result), module, source, entry_point "
                   "FROM entries LEFT JOIN names ON entry = id WHERE id > ? ORDER BY id LIMIT ?",
    [QUERY_COUNT] = "SELECT count(*), total(identity IS NOT ?) FROM entries",
    [QUERY_OLDEST] = "SELECT id, parameters, module, result FROM entries ORDER BY used LIMIT 1",
    [QUERY_ADD_ENTRY] = "INSERT INTO entries (key, identity, seal, used, parameters, module, "
                        "result, hits) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    [QUERY_TOUCH] = "UPDATE entries SET hits = hits + ?2, used = ?3 WHERE id = ?1",
    [QUERY_DROP_ENTRY] = "DELETE FROM entries WHERE id = ?",
    [QUERY_INHERIT] = "UPDATE entries SET hits = hits + (SELECT hits FROM entries WHERE id = ?1), "
                      "used = max(used, (SELECT used FROM entries WHERE id = ?1)) WHERE id = ?2",
    [QUERY_ADD_NAMES] = "INSERT OR REPLACE INTO names VALUES (?, ?, ?)",
    [QUERY_DROP_NAMES] = "DELETE FROM names WHERE entry = ?",
    [QUERY_PROGRAM_ID] = "SELECT id FROM programs WHERE name = ?",
    [QUERY_ADD_PROGRAM] = "INSERT INTO programs (name, used, hits, misses) VALUES (?, ?, 0, 0)",
    [QUERY_COUNT_FOR_PROGRAM] = "UPDATE programs SET used = ?2, hits = hits + ?3, "
                                "misses = misses + ?4 WHERE id = ?1",
    [QUERY_DROP_PROGRAM] = "DELETE FROM programs WHERE id = ?",
    [QUERY_DROP_IDLE_PROGRAMS] = "DELETE FROM programs WHERE id IN (SELECT id FROM programs "
                                 "WHERE id NOT IN (SELECT program FROM uses) "
                                 "ORDER BY used DESC LIMIT 4 OFFSET ?)",
    [QUERY_SHARES] = "SELECT name, count, bytes, hits, misses FROM programs LEFT JOIN "
                     "(SELECT program, count(*) AS count, "
                     "sum((SELECT length(packed) FROM blobs WHERE id = module) + "
                     "(SELECT length(packed) FROM blobs WHERE id = result)) AS bytes "
                     "FROM uses JOIN entries ON id = entry GROUP BY program) ON program = id "
                     "ORDER BY bytes DESC, name",
    [QUERY_USERS] = "SELECT name FROM uses JOIN programs ON id = program WHERE entry = ? "
                    "ORDER BY name",
    [QUERY_HAS_USE] = "SELECT 1 FROM uses WHERE entry = ? AND program = ?",
    [QUERY_NEXT_USE] = "SELECT id, parameters, module, result FROM uses JOIN entries ON id = entry "
                       "WHERE entry > ? AND program = ? ORDER BY entry LIMIT 1",
    [QUERY_ADD_USE] = "INSERT OR IGNORE INTO uses SELECT entries.id, programs.id "
                      "FROM entries, programs WHERE entries.id = ? AND programs.id = ?",
    [QUERY_MOVE_USES] = "UPDATE OR IGNORE uses SET entry = ?2 WHERE entry = ?1",
    [QUERY_DROP_USE] = "DELETE FROM uses WHERE entry = ?1 AND program = ?2 "
                       "AND EXISTS (SELECT 1 FROM uses WHERE entry = ?1 AND program != ?2)",
    [QUERY_DROP_USES] = "DELETE FROM uses WHERE entry = ?",
    [QUERY_BLOB] = "SELECT hash, size, packed FROM blobs WHERE id = ?",
    [QUERY_FIND_BLOB] = "SELECT id FROM blobs WHERE hash = ?",
    [QUERY_ADD_BLOB] = "INSERT INTO blobs (hash, size, packed) VALUES (?, ?, ?)",
    [QUERY_MEND_BLOB] = "UPDATE blobs SET size = ?2, packed = ?3 "
                        "WHERE hash = ?1 AND (size IS NOT ?2 OR packed IS NOT ?3)",
    [QUERY_DROP_UNUSED_BLOB] = "DELETE FROM blobs WHERE id = ?1 "
                               "AND NOT EXISTS (SELECT 1 FROM entries WHERE parameters = ?1) "
                               "AND NOT EXISTS (SELECT 1 FROM entries WHERE module = ?1) "
                               "AND NOT EXISTS (SELECT 1 FROM entries WHERE result = ?1)",
    [QUERY_FILE_PAGES] = "PRAGMA page_count",
    [QUERY_FREE_PAGES] = "PRAGMA freelist_count",
};

const char *spvd_cache_problem(const struct spvd_cache *cache)
{
    return cache->problem.message;
}

int cache_fail(struct spvd_cache *cache, int code)
{
    char text[128];
    int system_code = sqlite3_system_errno(cache->db);
    if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && system_code != 0)
        spvd_error_format(&cache->problem, "%s (%s)", sqlite3_errmsg(cache->db),
                          strerror_r(system_code, text, sizeof(text)));
    else
        spvd_error_format(&cache->problem, "%s", sqlite3_errmsg(cache->db));

    /* SQLite may or may not have done this. */
    if (!sqlite3_get_autocommit(cache->db))
        sqlite3_exec(cache->db, "ROLLBACK", NULL, NULL, NULL);
    cache->transaction_bytes = 0;
    /* Our SQL is fixed, so a missing table or a broken constraint is the file's fault. */
    bool ruined = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR ||
                  code == SQLITE_CONSTRAINT;
    return ruined ? -EUCLEAN : -EIO;
}

int cache_execute(struct spvd_cache *cache, const char *sql)
{
    int code = sqlite3_exec(cache->db, sql, NULL, NULL, NULL);
    return code == SQLITE_OK ? 0 : cache_fail(cache, code);
}

int cache_ask_number(struct spvd_cache *cache, const char *sql, int64_t *out)
{
    sqlite3_stmt *query = NULL;
    int code = sqlite3_prepare_v2(cache->db, sql, -1, &query, NULL);
    int r = code == SQLITE_OK ? cache_run_for_number(cache, query, out) : cache_fail(cache, code);
    sqlite3_finalize(query);
    return r;
}

int cache_prepare_queries(struct spvd_cache *cache)
{
    for (size_t i = 0; i < QUERY_KINDS; i++) {
        int code = sqlite3_prepare_v3(cache->db, query_texts[i], -1, SQLITE_PREPARE_PERSISTENT,
                                      &cache->queries[i], NULL);
        if (code != SQLITE_OK)
            return cache_fail(cache, code);
    }
    return 0;
}

int cache_step(struct spvd_cache *cache, sqlite3_stmt *query)
{
    int code = sqlite3_step(query);
    if (code == SQLITE_ROW)
        return 0;
    sqlite3_reset(query);
    return code == SQLITE_DONE ? -ENOENT : cache_fail(cache, code);
}

int cache_run(struct spvd_cache *cache, sqlite3_stmt *query)
{
    int r = cache_step(cache, query);
    return r == -ENOENT ? 0 : r;
}

int cache_run_on(struct spvd_cache *cache, enum cache_query kind, int64_t first, int64_t second)
{
    sqlite3_stmt *query = cache->queries[kind];
    sqlite3_bind_int64(query, 1, first);
    if (sqlite3_bind_parameter_count(query) > 1)
        sqlite3_bind_int64(query, 2, second);
    return cache_run(cache, query);
}

int cache_run_for_number(struct spvd_cache *cache, sqlite3_stmt *query, int64_t *out)
{
    int r = cache_step(cache, query);
    if (r == 0) {
        *out = sqlite3_column_int64(query, 0);
        sqlite3_reset(query);
    }
    return r;
}

void cache_bind_hash(sqlite3_stmt *query, int parameter, const struct spvd_hash *hash)
{
    sqlite3_bind_blob(query, parameter, hash, sizeof(*hash), SQLITE_STATIC);
}

struct spvd_hash cache_column_hash(sqlite3_stmt *query, int column)
{
    struct spvd_hash hash = { { 0 } };
    const void *bytes = sqlite3_column_blob(query, column);
    if (bytes)
        spvd_hash_read((struct spvd_bytes){ bytes, (size_t)sqlite3_column_bytes(query, column) },
                       &hash);
    return hash;
}
