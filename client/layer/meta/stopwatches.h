/* Timestamps for a budget. A stopwatch has two command buffers of its own, to go around those that
 * write to it: the first resets it, and the second copies its times to where the host sees them. */
#ifndef SPVD_LAYER_META_STOPWATCHES_H
#define SPVD_LAYER_META_STOPWATCHES_H

#include "client/layer/core/heap.h"

#include <sys/queue.h>

/* A lap is the time between two timestamps. Lap 0 is that of all between the two command buffers.
 */
enum { MOST_LAPS = 256 };

struct stopwatch {
    SLIST_ENTRY(stopwatch) link;
    struct stopwatches *owner;
    uint32_t family, lap_count;
    VkQueryPool queries;
    VkCommandBuffer reset;
    struct block *times;
    VkCommandBuffer copies[]; /* by their last lap; each is made when it is first needed */
};

/* Those of a device that are not in use. */
struct stopwatches {
    struct heap *heap;
    pthread_mutex_t lock; /* guards the rest */
    VkCommandPool pools[MAX_QUEUE_FAMILIES];
    SLIST_HEAD(, stopwatch) spare;
};

/* NULL if that family has no timestamps, or memory ran out. */
struct stopwatch *stopwatch_take(struct stopwatches *all, uint32_t family, uint32_t lap_count);
/* Takes NULL. */
void stopwatch_give_back(struct stopwatch *stopwatch);
void stopwatches_finish(struct stopwatches *all);

/* The command buffer that ends lap 0, and copies the laps up to that one, all of which must have
 * been written. Null if memory ran out. */
VkCommandBuffer stopwatch_copy(struct stopwatch *stopwatch, uint32_t last_lap);
/* Starts or ends a lap, at the time when all earlier commands have finished. */
void stopwatch_write_timestamp(const struct stopwatch *stopwatch, VkCommandBuffer commands,
                               uint32_t lap, bool is_end);
/* At least 1; or 0 if it was not measured. */
int64_t stopwatch_read_ns(const struct stopwatch *stopwatch, uint32_t lap);

#endif
