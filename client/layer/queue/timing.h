/* Under a budget: the device time of a submission and of its turns. */
#ifndef SPVD_LAYER_QUEUE_TIMING_H
#define SPVD_LAYER_QUEUE_TIMING_H

#include "queue.h"

/* The layer's command buffers for a batch, in order. NULL if memory ran out. Those from
 * before_count on follow the program's, and the marker is the last. start_marker may be null. */
VkCommandBuffer *submission_escort(struct submission *submission, VkCommandBuffer start_marker,
                                   struct spvd_arena *arena, uint32_t *before_count,
                                   uint32_t *count);
/* Settles its turns, once it has finished. */
void submission_settle(struct submission *submission);

#endif
