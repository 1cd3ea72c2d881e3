/* Items by key, in libc's balanced tree. An item holds its key, and outlives its place here. */
#ifndef SPVD_DAEMON_INDEX_H
#define SPVD_DAEMON_INDEX_H

#include <search.h>

#include "common/hash.h"

struct index {
    void *root;
};

static inline int index_compare(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct spvd_hash));
}

/* The item's own key, or NULL. */
static inline struct spvd_hash *index_find(const struct index *index, const struct spvd_hash *key)
{
    struct spvd_hash **place = tfind(key, &index->root, index_compare);
    return place ? *place : NULL;
}

/* False if memory ran out or the key is taken. */
static inline bool index_add(struct index *index, struct spvd_hash *key)
{
    struct spvd_hash **place = tsearch(key, &index->root, index_compare);
    return place && *place == key;
}

static inline void index_remove(struct index *index, const struct spvd_hash *key)
{
    tdelete(key, &index->root, index_compare);
}

#endif
