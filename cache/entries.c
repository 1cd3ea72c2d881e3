#include "cache/connection.h"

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
    struct cache_ids ids;
    int r = cache_find_ids(cache, key, &ids);
    if (r == 0)
        r = cache_blob_load(cache, ids.blobs[PART_PARAMETERS], parameters);
    return r < 0 ? r : cache_blob_load(cache, ids.blobs[PART_MODULE], module);
}

int spvd_cache_forget(struct spvd_cache *cache, const struct spvd_hash *key)
{
    struct cache_ids ids;
    int r = cache_find_ids(cache, key, &ids);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    r = cache_will_write(cache, CACHE_ENTRY_OVERHEAD);
    return r < 0 ? r : cache_drop_entry(cache, &ids);
}

int spvd_cache_supersede(struct spvd_cache *cache, const struct spvd_hash *key,
                         const struct spvd_hash *successor)
{
    struct cache_ids old, new;
    int r = cache_find_ids(cache, successor, &new);
    if (r < 0 || spvd_hash_equal(key, successor))
        return r;
    r = cache_find_ids(cache, key, &old);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    r = cache_will_write(cache, 2 * CACHE_ENTRY_OVERHEAD);
    if (r == 0)
        r = cache_run_on(cache, QUERY_INHERIT, old.entry, new.entry);
    if (r == 0)
        r = cache_run_on(cache, QUERY_MOVE_USES, old.entry, new.entry);
    return r < 0 ? r : cache_drop_entry(cache, &old);
}

/* Evicts until the file has room for blobs of that size. */
static int make_room(struct spvd_cache *cache, uint64_t bytes)
{
    if (bytes > cache->log_budget / 2)
        return SPVD_FAIL(&cache->problem, -EFBIG,
                         "an entry of %llu KiB is too large for this size limit",
                         (unsigned long long)bytes >> 10);
    /* Each page of a blob spends a few bytes on links. */
    return cache_make_room(cache, bytes + bytes / 256 + CACHE_ENTRY_OVERHEAD);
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

    const struct spvd_hash seal = spvd_hash_join(entry->key, blobs[PART_RESULT].hash);
    sqlite3_stmt *query = cache->queries[QUERY_ADD_ENTRY];
    cache_bind_hash(query, 1, &entry->key);
    cache_bind_hash(query, 2, &entry->identity);
    cache_bind_hash(query, 3, &seal);
    sqlite3_bind_int64(query, 4, (int64_t)entry->used_us);
    for (int part = 0; part < PARTS; part++)
        sqlite3_bind_int64(query, 5 + part, blobs[part].id);
    sqlite3_bind_int64(query, 8, (int64_t)entry->hits);
    r = cache_run(cache, query);
    const int64_t id = sqlite3_last_insert_rowid(cache->db);
    if (r == 0)
        r = cache_store_names(cache, id, entry->module);
    return r < 0 ? r : cache_add_users(cache, id, entry->programs, entry->used_us);
}

int spvd_cache_put(struct spvd_cache *cache, const struct spvd_cache_entry *entry)
{
    struct cache_blob blobs[PARTS] = { { .id = 0 } };
    bool packed = cache_blob_pack(entry->parameters, &blobs[PART_PARAMETERS]) &&
                  cache_blob_pack(entry->module, &blobs[PART_MODULE]) &&
                  cache_blob_pack(entry->result, &blobs[PART_RESULT]);
    int r =
        packed ? add_entry(cache, entry, blobs) : SPVD_FAIL(&cache->problem, -EIO, "out of memory");
    for (int part = 0; part < PARTS; part++)
        spvd_buffer_free(&blobs[part].packed);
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
