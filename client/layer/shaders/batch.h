/* Which pipelines of one call go to the driver. A program that will not wait for a compilation does
 * not wait for the daemon either: the pipeline fails as it would in a driver, and the rest are
 * made.
 */
#ifndef SPVD_LAYER_SHADERS_BATCH_H
#define SPVD_LAYER_SHADERS_BATCH_H

#include "client/layer/vk/api.h"

#include <stdbool.h>

struct batch_member {
    const void *chain;
    uint64_t flags;
    int32_t base_index;
    bool is_pending; /* the daemon has yet to finish one of its stages */
    /* Set by batch_choose(): its index among those that go to the driver, or BATCH_LEFT_OUT. */
    int32_t place;
};

#define BATCH_LEFT_OUT (-1)

/* Returns how many go to the driver, and gives those their new base index. */
uint32_t batch_choose(struct batch_member *members, uint32_t count);

#endif
