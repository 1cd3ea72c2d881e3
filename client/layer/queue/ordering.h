/* Tells `hazard` what is submitted, and what the host waits for or signals. Each function takes the
 * work's lock, and is only for a work that has hazards. */
#ifndef SPVD_LAYER_QUEUE_ORDERING_H
#define SPVD_LAYER_QUEUE_ORDERING_H

#include "queue.h"

struct semaphore_use {
    VkSemaphore semaphore;
    uint64_t value, stages;
};

/* One batch of a submission, of a binding of sparse memory, or of a fence alone. */
struct batch_plan {
    struct semaphore_use *waits, *signals;
    struct run *runs;
    uint32_t wait_count, signal_count, run_count;
    VkFence fence;
};

/* Before the driver sees it. submission may be NULL. Returns the batch if that does not wait for
 * it, and then ordering_settle() must follow. */
struct batch *ordering_submit(struct queue *queue, const struct batch_plan *plan,
                              struct submission *submission);
/* After the driver's answer. It takes batches that are NULL. */
void ordering_settle(struct work *work, struct batch *const *batches, uint32_t count,
                     bool were_refused);

void ordering_host_signals(struct work *work, VkSemaphore semaphore, uint64_t value);
void ordering_host_sets(struct work *work, VkEvent event);
void ordering_presents(struct work *work, const VkPresentInfoKHR *info);
/* Either of the last two may be null. */
void ordering_acquires(struct work *work, VkSwapchainKHR swapchain, uint32_t image,
                       VkSemaphore semaphore, VkFence fence);

/* The host has seen a semaphore reach that value, a fence signalled, or a queue idle. */
void ordering_host_sees(struct work *work, VkSemaphore handle, uint64_t value);
void ordering_host_sees_fences(struct work *work, const VkFence *fences, uint32_t count);
void ordering_host_sees_idle(struct queue *queue);
/* It may know of all that has finished, or even of all that has been submitted. */
void ordering_host_sees_any(struct work *work, bool unfinished_too);

#endif
