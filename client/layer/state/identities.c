#include "identities.h"

#include <stdlib.h>

struct identity_pool {
    uint64_t count;
    struct identity *free, *made;
};

struct identity *identity_acquire(struct table *pools, uint64_t likeness)
{
    struct identity_pool *pool = table_find(pools, likeness);
    if (!pool && (!(pool = calloc(1, sizeof(*pool))) || !table_add(pools, likeness, pool))) {
        free(pool);
        return NULL;
    }
    struct identity *identity = pool->free;
    if (identity) {
        pool->free = identity->next_free;
    } else if ((identity = malloc(sizeof(*identity)))) {
        *identity = (struct identity){ likeness + pool->count++, pool, NULL, pool->made };
        pool->made = identity;
    }
    return identity;
}

void identity_release(struct identity *identity)
{
    if (!identity)
        return;
    identity->next_free = identity->pool->free;
    identity->pool->free = identity;
}

static void free_pool(void *any)
{
    struct identity_pool *pool = any;
    for (struct identity *identity = pool->made, *next; identity; identity = next) {
        next = identity->next_made;
        free(identity);
    }
    free(pool);
}

void identity_pools_finish(struct table *pools)
{
    table_finish(pools, free_pool);
}
