/* Hits that are not yet written down, one row a key. Starts as zero. */
#ifndef SPVD_DAEMON_TOUCHES_H
#define SPVD_DAEMON_TOUCHES_H

#include "cache/cache.h"

#define TOUCHES_MAX_COUNT ((size_t)192 << 10)

struct touches {
    struct spvd_cache_touch *slots; /* a hash table; a free slot has no hits */
    size_t capacity;
    size_t count;
};

/* Beyond the maximum a new key is dropped, and only the order of eviction suffers. */
void touches_add(struct touches *touches, const struct spvd_hash *key, uint32_t hits);
/* Moves the rows to the first count slots. Nothing may be added afterwards. */
void touches_gather(struct touches *touches);
void touches_free(struct touches *touches);

#endif
