/* The start of a submission. All of it needs the queue's submit_lock. */
#ifndef SPVD_LAYER_QUEUE_SUBMIT_H
#define SPVD_LAYER_QUEUE_SUBMIT_H

#include "queue.h"

/* False if memory ran out. */
bool submission_add(struct submission *submission, struct recording *recording);
/* Gives its recordings their outputs. Call it before the driver sees the batch. Returns a marker
 * for the batch to start with, or NULL. */
VkCommandBuffer submission_start(struct submission *submission);

#endif
