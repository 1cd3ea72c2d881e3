/* Some bytes of a buffer, whether a command names them by its handle or by their address. */
#ifndef SPVD_LAYER_STATE_BUFFER_RANGES_H
#define SPVD_LAYER_STATE_BUFFER_RANGES_H

#include "resources.h"

struct buffer_range {
    VkBuffer handle;  /* null if no buffer is known to hold them */
    uint64_t offset;  /* in that buffer */
    uint64_t size;    /* of those that it does hold */
    uint64_t address; /* or 0 */
};

/* size may be VK_WHOLE_SIZE. */
struct buffer_range buffer_range_of(struct state *state, VkBuffer handle, uint64_t offset,
                                    uint64_t size);
/* A live buffer that holds the address, or NULL. It needs the state's lock. */
struct resource *buffer_holding(const struct state *state, uint64_t address);
/* Takes the state's lock. */
struct buffer_range buffer_range_at(struct state *state, uint64_t address, uint64_t size);

/* How many entries lie wholly in it, or UINT32_MAX if at least that many. stride may be 0. */
uint32_t buffer_range_entries(const struct buffer_range *range, uint64_t entry_size,
                              uint64_t stride);

#endif
