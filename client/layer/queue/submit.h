/* The start of a submission. All of it needs the queue's submit_lock. */
#ifndef SPVD_LAYER_QUEUE_SUBMIT_H
#define SPVD_LAYER_QUEUE_SUBMIT_H

#include "queue.h"

/* False if memory ran out. */
bool submission_add(struct submission *submission, struct recording *recording);

/* The layer's own command buffers in a batch. Those from before_count on follow the program's. */
struct added_commands {
    VkCommandBuffer *commands; /* NULL if memory ran out */
    uint32_t before_count, count;
};

/* Gives its recordings their outputs. Call it before the driver sees the batch. */
struct added_commands submission_start(struct submission *submission, struct spvd_arena *arena);

#endif
