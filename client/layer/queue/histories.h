/* The device memory in which `race` or `hazard` remembers accesses. It is made when the first such
 * command is submitted, and follows the size of what shaders can write. The caller locks. */
#ifndef SPVD_LAYER_QUEUE_HISTORIES_H
#define SPVD_LAYER_QUEUE_HISTORIES_H

#include "client/layer/state/state.h"

#include <spvd/shader.h>

struct history {
    struct history *older;
    struct local_memory memory;
    uint32_t order;
    unsigned users; /* outputs or submissions that name it */
};

struct histories {
    struct state *state;
    struct history *newest; /* the others wait for their last user */
    uint64_t extra_size;    /* of each, beside SPVD_HISTORY_SIZE */
    uint32_t most_order;    /* it falls when memory runs out */
    uint32_t serial;        /* for the next command */
};

void histories_init(struct histories *histories, struct state *state, uint64_t extra_size);
/* No work may be running. */
void histories_finish(struct histories *histories);

/* The current one, with one more user; or NULL if the device has no room. */
struct history *histories_take(struct histories *histories);
/* Has an output name a history, for that many commands. Returns it with one more user, or NULL if
 * the device has no room. */
struct history *histories_lend(struct histories *histories, struct spvd_output *output,
                               uint32_t command_count);

/* Makes later histories smaller, so that the program can have the memory. Returns false if there is
 * none to give up. */
bool histories_shrink(struct histories *histories);
/* Frees those that are too large or too old, and have no user. Returns whether any such is left. */
bool histories_sweep(struct histories *histories);

#endif
