/* What a resource is called in a fault's identity. Two live resources differ. One that is made
 * again with the same name, or with none and the same size, takes over from one that is gone, so
 * that a buffer made anew for each frame has one fault and not one a frame. The caller locks. */
#ifndef SPVD_LAYER_STATE_IDENTITIES_H
#define SPVD_LAYER_STATE_IDENTITIES_H

#include "client/layer/core/table.h"

struct identity {
    uint64_t value;
    struct identity_pool *pool;
    struct identity *next_free, *next_made;
};

/* likeness is a hash of what such resources share. NULL if memory ran out. */
struct identity *identity_acquire(struct table *pools, uint64_t likeness);
/* Takes NULL. */
void identity_release(struct identity *identity);
void identity_pools_finish(struct table *pools);

#endif
