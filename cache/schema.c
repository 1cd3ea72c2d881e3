#include <stdio.h>

#include "cache/connection.h"

#define APPLICATION_ID 0x53505644 /* "SPVD" */

/* An entry without a row in names has them read from its module. */
#define VERSION_2_TABLES(kind)                                                                     \
    "CREATE " kind " programs (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE,"                 \
    " used INTEGER NOT NULL, hits INTEGER NOT NULL, misses INTEGER NOT NULL);"                     \
    "CREATE " kind " uses (entry INTEGER NOT NULL, program INTEGER NOT NULL,"                      \
    " PRIMARY KEY (entry, program)) WITHOUT ROWID;"                                                \
    "CREATE " kind " names (entry INTEGER PRIMARY KEY, source TEXT NOT NULL,"                      \
    " entry_point TEXT NOT NULL);"

/* Step N takes a file from version N to the next. A released step never changes, and each new one
 * needs a stored file in tests/system/cache-files/. */
static const char *const steps[] = {
    /* Blobs are named by the hash of their contents, and packed with LZ4. An entry's seal is the
     * hash of its key and its result's hash, so that a damaged row or index cannot pair a key with
     * another's result. */
    "CREATE TABLE blobs (id INTEGER PRIMARY KEY, hash BLOB NOT NULL UNIQUE,"
    " size INTEGER NOT NULL, packed BLOB NOT NULL);"
    "CREATE TABLE entries (id INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE,"
    " identity BLOB NOT NULL, seal BLOB NOT NULL, parameters INTEGER NOT NULL,"
    " module INTEGER NOT NULL, result INTEGER NOT NULL, used INTEGER NOT NULL,"
    " hits INTEGER NOT NULL);"
    "CREATE INDEX entries_by_use ON entries (used);"
    "CREATE INDEX entries_by_parameters ON entries (parameters);"
    "CREATE INDEX entries_by_module ON entries (module);"
    "CREATE INDEX entries_by_result ON entries (result);",
    /* It rewrites no row, so it is as quick for a full cache, and needs four pages. */
    VERSION_2_TABLES("TABLE"),
};

int spvd_cache_schema_version(void)
{
    return (int)ARRAY_LEN(steps);
}

int cache_read_version(struct spvd_cache *cache)
{
    int64_t application = 0, version = 0, tables = 0;
    int r = cache_ask_number(cache, "PRAGMA application_id", &application);
    if (r == 0)
        r = cache_ask_number(cache, "PRAGMA user_version", &version);
    if (r < 0)
        return r;
    if (application == APPLICATION_ID && version > spvd_cache_schema_version())
        return SPVD_FAIL(&cache->problem, -ENOTSUP,
                         "it has schema version %lld, from a newer spvd; this one knows up to %d",
                         (long long)version, spvd_cache_schema_version());
    if (application == APPLICATION_ID && version > 0)
        return (int)version;
    r = cache_ask_number(cache, "SELECT count(*) FROM sqlite_master", &tables);
    if (r == 0 && (application != 0 || version != 0 || tables != 0))
        return SPVD_FAIL(&cache->problem, -ENOTSUP, "it is another program's database");
    return r;
}

int cache_read_as_current(struct spvd_cache *cache, int version)
{
    if (version == 0)
        return SPVD_FAIL(&cache->problem, -EIO, "it is empty");
    return version == 1
               ? cache_execute(cache, "PRAGMA temp_store = MEMORY;" VERSION_2_TABLES("TEMP TABLE"))
               : 0;
}

int cache_migrate(struct spvd_cache *cache, int version)
{
    if (version == spvd_cache_schema_version())
        return 0;
    int r = cache_execute(cache, "BEGIN IMMEDIATE");
    for (; r == 0 && version < spvd_cache_schema_version(); version++)
        r = cache_execute(cache, steps[version]);
    char stamp[128];
    snprintf(stamp, sizeof(stamp), "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
             APPLICATION_ID, version);
    return r < 0 ? r : cache_execute(cache, stamp);
}
