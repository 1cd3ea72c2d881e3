/* Items by key, in libc's balanced tree. An item holds its key, and stays alive while it is listed.
 */
#ifndef SPVD_COMMON_INDEX_H
#define SPVD_COMMON_INDEX_H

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
    struct spvd_hash **node = tfind(key, &index->root, index_compare);
    return node ? *node : NULL;
}

/* False if memory ran out or the key is taken. */
static inline bool index_add(struct index *index, struct spvd_hash *key)
{
    struct spvd_hash **node = tsearch(key, &index->root, index_compare);
    return node && *node == key;
}

static inline void index_remove(struct index *index, const struct spvd_hash *key)
{
    tdelete(key, &index->root, index_compare);
}

#endif
