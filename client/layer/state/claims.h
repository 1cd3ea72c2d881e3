/* The bytes of one VkDeviceMemory that a buffer or a mapping has had. A later buffer there inherits
 * their contents, so it counts as written, and so does one that it overlaps. The caller locks. */
#ifndef SPVD_LAYER_STATE_CLAIMS_H
#define SPVD_LAYER_STATE_CLAIMS_H

#include "written.h"

struct claims {
    void *tree;
};

/* Returns where to keep the claimant's shadow; or NULL if some of the bytes were claimed before. */
struct shadow_id *claims_add(struct claims *claims, struct written *written, uint64_t first,
                             uint64_t size);
void claims_finish(struct claims *claims);

#endif
