/* Learning that work has finished, and reporting on it. */
#ifndef SPVD_LAYER_QUEUE_WORK_H
#define SPVD_LAYER_QUEUE_WORK_H

#include "queue.h"

void work_init(struct work *work, struct state *state, struct messengers *messengers,
               struct coverage *coverage);

/* For a submission that has been started, and that the driver has refused. */
void submission_cancel(struct submission *submission);

/* Reports on the work that has finished. It calls the program's messengers, as the next two do, so
 * the caller holds no lock. */
void work_poll(struct work *work);
/* Reports on all work, finished or not. */
void work_abandon(struct work *work);
/* Polls, or abandons if the result says that the device is lost. Returns the result. */
VkResult work_observe(struct work *work, VkResult result);

/* Under `hazard` two runs of a recording cannot overlap, so this waits a while for any that an
 * earlier call has submitted. */
void work_await_earlier_run(struct work *work, struct recording *recording, uint64_t call);

/* For a program that has run out of device memory. Returns false if the layer has none to give. */
bool work_make_room(struct work *work);

/* Gives the work a moment to finish. What has not is peeked at, and stays pending for a later wait
 * or for the gate. It calls neither Vulkan nor a messenger. */
void work_finish(void *any_work);

#endif
