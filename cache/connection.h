/* What the files of cache/ share. */
#ifndef SPVD_CACHE_CONNECTION_H
#define SPVD_CACHE_CONNECTION_H

#include <errno.h>
#include <sqlite3.h>
#include <sys/stat.h>

#include "cache/cache.h"
#include "common/error.h"

#define CACHE_PAGE_SIZE 4096
#define CACHE_READER_PATIENCE_MS 50
#define CACHE_WRITER_PATIENCE_MS 2000
/* The most that adding or removing an entry writes beside its blobs: a leaf of each table and
 * index, and some that split. */
#define CACHE_ENTRY_OVERHEAD ((uint64_t)20 * CACHE_PAGE_SIZE)

enum cache_query {
    QUERY_RESULT,
    QUERY_ID,
    QUERY_ENTRY,
    QUERY_PAGE,
    QUERY_COUNT,
    QUERY_OLDEST,
    QUERY_ADD_ENTRY,
    QUERY_TOUCH,
    QUERY_DROP_ENTRY,
    QUERY_INHERIT,
    QUERY_ADD_NAMES,
    QUERY_DROP_NAMES,
    QUERY_PROGRAM_ID,
    QUERY_ADD_PROGRAM,
    QUERY_COUNT_FOR_PROGRAM,
    QUERY_DROP_PROGRAM,
    QUERY_DROP_IDLE_PROGRAMS,
    QUERY_SHARES,
    QUERY_USERS,
    QUERY_HAS_USE,
    QUERY_NEXT_USE,
    QUERY_ADD_USE,
    QUERY_MOVE_USES,
    QUERY_DROP_USE,
    QUERY_DROP_USES,
    QUERY_BLOB,
    QUERY_FIND_BLOB,
    QUERY_ADD_BLOB,
    QUERY_MEND_BLOB,
    QUERY_DROP_UNUSED_BLOB,
    QUERY_FILE_PAGES,
    QUERY_FREE_PAGES,
    QUERY_KINDS,
};

struct spvd_cache {
    sqlite3 *db;
    sqlite3_stmt *queries[QUERY_KINDS];
    /* The writer's. Closing any descriptor of the file drops SQLite's locks, so file_fd is closed
     * only while this process has no connection. */
    int lock_fd, file_fd; /* or -1 */
    char *path, *real_path;
    struct stat file_status; /* after our last write */
    const sqlite3_io_methods *plain_methods;
    sqlite3_io_methods guarded_methods;

    uint64_t file_budget; /* bytes */
    uint64_t log_budget;
    uint64_t log_bytes;         /* committed since the log was last reset */
    uint64_t transaction_bytes; /* an upper estimate */
    uint64_t evictions;
    struct spvd_error problem;
};

/* ---- connection.c ---- */

/* Turns SQLite's code into ours, and undoes the transaction. */
int cache_fail(struct spvd_cache *cache, int code);
int cache_execute(struct spvd_cache *cache, const char *sql);
int cache_ask_number(struct spvd_cache *cache, const char *sql, int64_t *out);
int cache_prepare_queries(struct spvd_cache *cache);

/* 0 with a row, after which the caller resets the query; -ENOENT without one. */
int cache_step(struct spvd_cache *cache, sqlite3_stmt *query);
/* For a query that gives no row. */
int cache_run(struct spvd_cache *cache, sqlite3_stmt *query);
/* The same, with one or two numbers for its parameters. */
int cache_run_on(struct spvd_cache *cache, enum cache_query kind, int64_t first, int64_t second);
/* For a query that gives one number. */
int cache_run_for_number(struct spvd_cache *cache, sqlite3_stmt *query, int64_t *out);
void cache_bind_hash(sqlite3_stmt *query, int parameter, const struct spvd_hash *hash);
/* Zeros if the column holds no hash. */
struct spvd_hash cache_column_hash(sqlite3_stmt *query, int column);

/* ---- file.c ---- */

/* Makes the file if need be, and becomes its only writer. Release it whatever this returns. */
int cache_take_file(struct spvd_cache *cache, const char *path);
void cache_release_file(struct spvd_cache *cache);
/* From here on, SQLite's writes fail if another program has written the file. */
void cache_guard_file(struct spvd_cache *cache);
/* Before closing a file that was replaced: SQLite would play our log onto its successor. */
void cache_disown_log(struct spvd_cache *cache);
/* Both need the connection closed. */
int cache_set_file_aside(struct spvd_cache *cache, struct spvd_error *message);
int cache_erase_files(struct spvd_cache *cache);

/* ---- schema.c ---- */

/* The file's version, which is 0 for a new one, or a failure. */
int cache_read_version(struct spvd_cache *cache);
int cache_migrate(struct spvd_cache *cache, int version);
/* For a reader, which cannot migrate: the tables that the file lacks are empty ones in memory. */
int cache_read_as_current(struct spvd_cache *cache, int version);

/* ---- blobs.c ---- */

struct cache_blob {
    struct spvd_hash hash; /* of the bytes before packing */
    size_t size;
    struct spvd_buffer packed;
    int64_t id;
};

bool cache_blob_pack(struct spvd_bytes bytes, struct cache_blob *out);
/* Sets its id. A blob that is there already is shared, and mended if it has changed. */
int cache_blob_store(struct spvd_cache *cache, struct cache_blob *blob);
/* From a row with the size in that column and the packed bytes in the next. */
int cache_blob_unpack(struct spvd_cache *cache, sqlite3_stmt *query, int column,
                      struct spvd_buffer *out);
int cache_blob_load(struct spvd_cache *cache, int64_t id, struct spvd_buffer *out);
int cache_damaged(struct spvd_cache *cache);

/* ---- space.c ---- */

int cache_set_budgets(struct spvd_cache *cache, uint64_t max_size);
/* Before each change: opens a transaction that has room in the log for that many more bytes. */
int cache_will_write(struct spvd_cache *cache, uint64_t bytes);
/* query is QUERY_FILE_PAGES or QUERY_FREE_PAGES. */
int cache_count_pages(struct spvd_cache *cache, enum cache_query query, uint64_t *bytes);
/* Gives free pages back to the system, and commits. */
int cache_shrink_to(struct spvd_cache *cache, uint64_t target);

/* ---- eviction.c ---- */

enum cache_part { PART_PARAMETERS, PART_MODULE, PART_RESULT, PARTS };

struct cache_ids {
    int64_t entry;
    int64_t blobs[PARTS];
};

/* Steps a query whose first columns are these. */
int cache_read_ids(struct spvd_cache *cache, sqlite3_stmt *query, struct cache_ids *out);
int cache_find_ids(struct spvd_cache *cache, const struct spvd_hash *key, struct cache_ids *out);
/* After cache_will_write() with CACHE_ENTRY_OVERHEAD. */
int cache_drop_entry(struct spvd_cache *cache, const struct cache_ids *ids);
/* Evicts the least recently used entries until the file can grow by that much. */
int cache_make_room(struct spvd_cache *cache, uint64_t bytes);
/* That and cache_will_write(), for one short row. */
int cache_will_add_row(struct spvd_cache *cache);

/* ---- listing.c ---- */

/* For an entry that was just added. It saves a listing from unpacking the module. */
int cache_store_names(struct spvd_cache *cache, int64_t entry, struct spvd_bytes module);

/* ---- programs.c ---- */

int cache_add_users(struct spvd_cache *cache, int64_t entry, struct spvd_bytes programs,
                    uint64_t used_us);

#endif
