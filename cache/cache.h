/* The store: requests and their results in one SQLite file of bounded size.
 *
 * A struct spvd_cache is one connection, for one thread at a time. Results are 0 or one of:
 *   -ENOENT   there is no such entry
 *   -EBADMSG  the entry is damaged
 *   -EUCLEAN  the file is ruined: open it again with SPVD_CACHE_START_OVER
 *   -EFBIG    the entry is too large for the size limit
 *   -ENOTSUP  the file is a newer version's or another program's, and is left untouched
 *   -EIO      anything else, such as a full disk
 * spvd_cache_problem() has the message for each but the first. */
#ifndef SPVD_CACHE_CACHE_H
#define SPVD_CACHE_CACHE_H

#include <spvd/spvd.h>

#include "common/hash.h"
#include "common/program.h"

#define SPVD_CACHE_MIN_SIZE ((uint64_t)1 << 20)

struct spvd_cache;

enum spvd_cache_mode {
    SPVD_CACHE_READ,
    SPVD_CACHE_WRITE,      /* a file has one writer; it sets a ruined file aside */
    SPVD_CACHE_START_OVER, /* the same, and takes the file to be ruined */
};

/* max_size bounds the file, its log and the log's index together. On success, message is empty
 * unless a file was set aside. */
int spvd_cache_open(const char *path, enum spvd_cache_mode mode, uint64_t max_size,
                    struct spvd_cache **out, struct spvd_error *message);
/* Takes NULL. Close the writer last, so that it can fold the log into the file. */
void spvd_cache_close(struct spvd_cache *cache);

const char *spvd_cache_problem(const struct spvd_cache *cache);
/* Of a writer: whether its file was deleted, renamed over or written by another program. It then
 * leaves the new one as it is, and has to be opened again. */
bool spvd_cache_was_replaced(const struct spvd_cache *cache);
int spvd_cache_schema_version(void);

/* For these two, this process may have no connection to the file. */
/* Whether any process has it open for writing, as one that is still copying it does. */
bool spvd_cache_is_being_written(const char *path);
/* Leaves no byte of the file, its log or its ruined copies. It needs no room on the disk. */
int spvd_cache_erase(const char *path, struct spvd_error *problem);

/* ---- Reading ---- */

/* Both replace what the buffers held. */
int spvd_cache_get(struct spvd_cache *cache, const struct spvd_hash *key,
                   struct spvd_buffer *result);
int spvd_cache_get_request(struct spvd_cache *cache, const struct spvd_hash *key,
                           struct spvd_buffer *parameters, struct spvd_buffer *module);

struct spvd_cache_row {
    struct spvd_hash key;
    struct spvd_hash identity; /* of the build that made the result */
    uint64_t used_us;          /* since 1970 */
    uint64_t hits;
    uint64_t module_size;
    uint64_t result_size;
    struct spvd_bytes parameters; /* empty if damaged */
    struct spvd_bytes programs;   /* that have used it, as a list */
    const char *source;           /* the module's first source file, or empty */
    const char *entry_point;      /* its first */
};

/* Visits a page of entries. *cursor starts at 0, and is 0 again after the last page. */
int spvd_cache_list(struct spvd_cache *cache, uint64_t *cursor,
                    void (*visit)(void *user, const struct spvd_cache_row *row), void *user);

struct spvd_cache_usage {
    uint64_t entries;
    uint64_t stale; /* the entries of another identity */
    uint64_t bytes; /* on disk */
};
int spvd_cache_measure(struct spvd_cache *cache, const struct spvd_hash *identity,
                       struct spvd_cache_usage *out);

struct spvd_cache_share {
    const char *program;
    uint64_t entries;
    uint64_t bytes; /* of their modules and results, as packed */
    uint64_t hits, misses;
};
/* Visits each program, the one with the most bytes first. */
int spvd_cache_list_programs(struct spvd_cache *cache,
                             void (*visit)(void *user, const struct spvd_cache_share *share),
                             void *user);

/* By this connection. */
uint64_t spvd_cache_evictions(const struct spvd_cache *cache);

/* ---- Writing: changes gather in a transaction, which a failure undoes ---- */

struct spvd_cache_entry {
    struct spvd_hash key;
    struct spvd_hash identity;
    uint64_t used_us;
    uint64_t hits;
    struct spvd_bytes parameters;
    struct spvd_bytes module;
    struct spvd_bytes result;
    struct spvd_bytes programs; /* a list */
};

/* Replaces an entry with that key, and evicts the least recently used until it fits. */
int spvd_cache_put(struct spvd_cache *cache, const struct spvd_cache_entry *entry);

struct spvd_cache_touch {
    struct spvd_hash key;
    uint32_t hits;
    bool is_set;
};

/* What one program has done. Without a name, it counts for the entries alone. */
struct spvd_cache_activity {
    struct spvd_program program;
    uint64_t hits, misses;
    const struct spvd_cache_touch *touches; /* a key that is not there is no failure */
    size_t touch_count;
};

int spvd_cache_record(struct spvd_cache *cache, const struct spvd_cache_activity *activity,
                      uint64_t used_us);
/* A key that is not there is no failure. */
int spvd_cache_forget(struct spvd_cache *cache, const struct spvd_hash *key);
/* With the entries that no other program has used, which it counts. */
int spvd_cache_forget_program(struct spvd_cache *cache, const char *name, uint64_t *forgotten);
/* Drops an entry, whose hits, last use and programs go to its successor. -ENOENT without that. */
int spvd_cache_supersede(struct spvd_cache *cache, const struct spvd_hash *key,
                         const struct spvd_hash *successor);
int spvd_cache_commit(struct spvd_cache *cache);
/* After a commit: empties the log into the file, if it can. The file alone is then the whole cache,
 * and can be copied or replaced. */
void spvd_cache_fold_log(struct spvd_cache *cache);

/* Checks a page of entries, as spvd_cache_list() pages them, and forgets the damaged. With the
 * first page it checks the file's structure. It adds to both counts. */
int spvd_cache_verify(struct spvd_cache *cache, uint64_t *cursor, uint64_t *checked,
                      uint64_t *damaged);

/* For a limit lower than the last. It commits, and gives the space back. */
int spvd_cache_trim(struct spvd_cache *cache);
/* Commits, and gives back every free page, with what it still holds of forgotten entries. */
int spvd_cache_compact(struct spvd_cache *cache);

#endif
