/* What programs have done that is not yet written down: their counts, and a row for each key that
 * one has used. Starts as zero. */
#ifndef SPVD_DAEMON_TOUCHES_H
#define SPVD_DAEMON_TOUCHES_H

#include "cache/cache.h"
#include "common/index.h"

/* Beyond it a new row is dropped, and only statistics and the order of eviction suffer. */
#define TOUCHES_MAX_COUNT ((size_t)192 << 10)

struct touches {
    struct index index; /* of the activities, by the hash of their program's name */
    struct activity *first;
    size_t count;
};

void touches_add(struct touches *touches, const char *program, const struct spvd_hash *key,
                 uint32_t hits);
void touches_count(struct touches *touches, const char *program, uint32_t hits, uint32_t misses);
/* Nothing may be added afterwards. Returns what cache.h's functions do. */
int touches_write(struct touches *touches, struct spvd_cache *cache, uint64_t used_us);
void touches_free(struct touches *touches);

#endif
