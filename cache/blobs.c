#include <lz4.h>

#include "cache/connection.h"

/* LZ4 cannot do better, so a larger claim is damage and must not be allocated. */
#define MAX_RATIO 255

bool cache_blob_pack(struct spvd_bytes bytes, struct cache_blob *out)
{
    *out = (struct cache_blob){ .hash = spvd_hash_of(bytes), .size = bytes.size };
    if (bytes.size > LZ4_MAX_INPUT_SIZE)
        return false;
    int bound = LZ4_compressBound((int)bytes.size);
    char *room = (char *)spvd_buffer_reserve(&out->packed, (size_t)bound);
    if (room)
        out->packed.size = (size_t)LZ4_compress_default(bytes.data ? bytes.data : "", room,
                                                        (int)bytes.size, bound);
    return out->packed.size > 0;
}

int cache_blob_store(struct spvd_cache *cache, struct cache_blob *blob)
{
    sqlite3_stmt *query = cache->queries[QUERY_FIND_BLOB];
    cache_bind_hash(query, 1, &blob->hash);
    int r = cache_run_for_number(cache, query, &blob->id);
    bool is_new = r == -ENOENT;
    if (r < 0 && !is_new)
        return r;

    query = cache->queries[is_new ? QUERY_ADD_BLOB : QUERY_MEND_BLOB];
    cache_bind_hash(query, 1, &blob->hash);
    sqlite3_bind_int64(query, 2, (int64_t)blob->size);
    sqlite3_bind_blob64(query, 3, blob->packed.data, blob->packed.size, SQLITE_STATIC);
    r = cache_run(cache, query);
    if (is_new)
        blob->id = sqlite3_last_insert_rowid(cache->db);
    return r;
}

int cache_damaged(struct spvd_cache *cache)
{
    return SPVD_FAIL(&cache->problem, -EBADMSG, "the entry does not match its checksum");
}

int cache_blob_unpack(struct spvd_cache *cache, sqlite3_stmt *query, int column,
                      struct spvd_buffer *out)
{
    int64_t size = sqlite3_column_int64(query, column);
    const char *packed = sqlite3_column_blob(query, column + 1);
    int packed_size = sqlite3_column_bytes(query, column + 1);
    if (!packed || size < 0 || size > MIN(LZ4_MAX_INPUT_SIZE, (int64_t)packed_size * MAX_RATIO))
        return cache_damaged(cache);
    out->size = 0;
    char *room = (char *)spvd_buffer_reserve(out, (size_t)size);
    if (!room)
        return SPVD_FAIL(&cache->problem, -EIO, "out of memory");
    if (LZ4_decompress_safe(packed, room, packed_size, (int)size) != size)
        return cache_damaged(cache);
    out->size = (size_t)size;
    return 0;
}

int cache_blob_load(struct spvd_cache *cache, int64_t id, struct spvd_buffer *out)
{
    sqlite3_stmt *query = cache->queries[QUERY_BLOB];
    sqlite3_bind_int64(query, 1, id);
    int r = cache_step(cache, query);
    if (r < 0)
        return r == -ENOENT ? cache_damaged(cache) : r;
    const struct spvd_hash stored = cache_column_hash(query, 0);
    r = cache_blob_unpack(cache, query, 1, out);
    sqlite3_reset(query);
    if (r < 0)
        return r;
    const struct spvd_hash found = spvd_hash_of(spvd_buffer_bytes(out));
    return spvd_hash_equal(&found, &stored) ? 0 : cache_damaged(cache);
}
