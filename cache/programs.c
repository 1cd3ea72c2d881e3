/* Which programs have used each entry, and how often and how lately. */
#include <stdlib.h>

#include "cache/connection.h"

/* Of the programs that have no entry left, this many keep their counts. */
#define MAX_IDLE_PROGRAMS 256
/* The entry's own leaf, and the two of the index by use that it moves between. */
#define TOUCH_OVERHEAD ((uint64_t)4 * CACHE_PAGE_SIZE)
#define NO_PROGRAM 0

static int find_program(struct spvd_cache *cache, const char *name, int64_t *id)
{
    sqlite3_bind_text(cache->queries[QUERY_PROGRAM_ID], 1, name, -1, SQLITE_TRANSIENT);
    return cache_run_for_number(cache, cache->queries[QUERY_PROGRAM_ID], id);
}

static int find_or_add_program(struct spvd_cache *cache, const char *name, uint64_t used_us,
                               int64_t *id)
{
    *id = NO_PROGRAM;
    int r = *name ? find_program(cache, name, id) : 0;
    if (r != -ENOENT)
        return r;
    r = cache_will_write(cache, CACHE_ENTRY_OVERHEAD);
    if (r == 0)
        r = cache_run_on(cache, QUERY_DROP_IDLE_PROGRAMS, MAX_IDLE_PROGRAMS, 0);
    if (r == 0)
        r = cache_will_add_row(cache);
    sqlite3_stmt *query = cache->queries[QUERY_ADD_PROGRAM];
    sqlite3_bind_text(query, 1, name, -1, SQLITE_TRANSIENT);
    sqlite3_bind_int64(query, 2, (int64_t)used_us);
    if (r == 0)
        r = cache_run(cache, query);
    *id = sqlite3_last_insert_rowid(cache->db);
    return r;
}

static int add_use(struct spvd_cache *cache, int64_t entry, int64_t program)
{
    sqlite3_stmt *query = cache->queries[QUERY_HAS_USE];
    sqlite3_bind_int64(query, 1, entry);
    sqlite3_bind_int64(query, 2, program);
    int r = program == NO_PROGRAM ? 0 : cache_run_for_number(cache, query, &(int64_t){ 0 });
    if (r != -ENOENT)
        return r;
    r = cache_will_add_row(cache);
    return r < 0 ? r : cache_run_on(cache, QUERY_ADD_USE, entry, program);
}

int cache_add_users(struct spvd_cache *cache, int64_t entry, struct spvd_bytes programs,
                    uint64_t used_us)
{
    int r = 0;
    for (struct spvd_program program; r == 0 && spvd_programs_next(&programs, &program);) {
        int64_t id;
        r = find_or_add_program(cache, program.name, used_us, &id);
        if (r == 0)
            r = add_use(cache, entry, id);
    }
    return r;
}

/* ---- Recording ---- */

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
static int find_rows(struct spvd_cache *cache, const struct spvd_cache_activity *activity,
                     struct row_touch *rows, size_t *found)
{
    /* One transaction for all the lookups. */
    int r = cache_will_write(cache, 0);
    for (size_t i = 0; (r == 0 || r == -ENOENT) && i < activity->touch_count; i++) {
        cache_bind_hash(cache->queries[QUERY_ID], 1, &activity->touches[i].key);
        rows[*found].hits = activity->touches[i].hits;
        r = cache_run_for_number(cache, cache->queries[QUERY_ID], &rows[*found].id);
        *found += r == 0;
    }
    qsort(rows, *found, sizeof(*rows), by_id);
    return r == -ENOENT ? 0 : r;
}

static int touch_row(struct spvd_cache *cache, struct row_touch row, uint64_t used_us)
{
    sqlite3_stmt *query = cache->queries[QUERY_TOUCH];
    sqlite3_bind_int64(query, 1, row.id);
    sqlite3_bind_int64(query, 2, row.hits);
    sqlite3_bind_int64(query, 3, (int64_t)used_us);
    const int r = cache_will_write(cache, TOUCH_OVERHEAD);
    return r < 0 ? r : cache_run(cache, query);
}

static int count_requests(struct spvd_cache *cache, int64_t program,
                          const struct spvd_cache_activity *activity, uint64_t used_us)
{
    sqlite3_stmt *query = cache->queries[QUERY_COUNT_FOR_PROGRAM];
    sqlite3_bind_int64(query, 3, (int64_t)activity->hits);
    sqlite3_bind_int64(query, 4, (int64_t)activity->misses);
    const int r = cache_will_write(cache, TOUCH_OVERHEAD);
    return r < 0 ? r : cache_run_on(cache, QUERY_COUNT_FOR_PROGRAM, program, (int64_t)used_us);
}

int spvd_cache_record(struct spvd_cache *cache, const struct spvd_cache_activity *activity,
                      uint64_t used_us)
{
    struct row_touch *rows = calloc(activity->touch_count + 1, sizeof(*rows));
    if (!rows)
        return SPVD_FAIL(&cache->problem, -EIO, "out of memory");
    size_t count = 0;
    int r = find_rows(cache, activity, rows, &count);
    /* First, as what follows may have to evict. */
    for (size_t i = 0; r == 0 && i < count; i++)
        r = touch_row(cache, rows[i], used_us);
    int64_t program = NO_PROGRAM;
    if (r == 0)
        r = find_or_add_program(cache, activity->program.name, used_us, &program);
    if (r == 0)
        r = count_requests(cache, program, activity, used_us);
    for (size_t i = 0; r == 0 && i < count; i++)
        r = add_use(cache, rows[i].id, program);
    free(rows);
    return r;
}

/* ---- Forgetting ---- */

/* Ends the program's first use of an entry after ids->entry. -ENOENT if there is none. */
static int end_next_use(struct spvd_cache *cache, int64_t program, struct cache_ids *ids,
                        uint64_t *forgotten)
{
    sqlite3_stmt *query = cache->queries[QUERY_NEXT_USE];
    sqlite3_bind_int64(query, 1, ids->entry);
    sqlite3_bind_int64(query, 2, program);
    int r = cache_will_write(cache, CACHE_ENTRY_OVERHEAD);
    if (r == 0)
        r = cache_read_ids(cache, query, ids);
    if (r == 0)
        r = cache_run_on(cache, QUERY_DROP_USE, ids->entry, program);
    if (r < 0 || sqlite3_changes(cache->db) > 0)
        return r;
    ++*forgotten;
    return cache_drop_entry(cache, ids);
}

int spvd_cache_forget_program(struct spvd_cache *cache, const char *name, uint64_t *forgotten)
{
    int64_t program;
    int r = find_program(cache, name, &program);
    if (r < 0)
        return r;
    for (struct cache_ids ids = { .entry = 0 }; r == 0;)
        r = end_next_use(cache, program, &ids, forgotten);
    return r == -ENOENT ? cache_run_on(cache, QUERY_DROP_PROGRAM, program, 0) : r;
}
