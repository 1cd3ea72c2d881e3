/* Learning that work has finished, reporting on it, and freeing what it could read. */
#ifndef SPVD_LAYER_QUEUE_WORK_H
#define SPVD_LAYER_QUEUE_WORK_H

#include "queue.h"

void work_init(struct work *work, struct state *state, struct messengers *messengers,
               struct coverage *coverage);

/* For a submission that has been started, and that the driver has refused. */
void submission_cancel(struct submission *submission);

/* Call it before the host does anything that can let work start. */
void work_publish_ranges(struct work *work);

/* These three call the program's messengers, so the caller holds no lock. The first reports on the
 * work that has finished, and the second on all work. */
void work_poll(struct work *work);
void work_abandon(struct work *work);
/* Polls, or abandons if the result says that the device is lost. Returns the result. */
VkResult work_observe(struct work *work, VkResult result);

/* Gives the work a moment to finish. What has not is peeked at, and stays pending for a later wait
 * or for the gate. It calls neither Vulkan nor a messenger. */
void work_finish(void *work);

#endif
