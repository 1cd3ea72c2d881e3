/* Work between its submission and its reports.
 *
 * Each batch that holds instrumented commands ends with a marker: a command buffer that makes the
 * shaders' writes visible to the host and then sets a word in mapped memory. However the program
 * learns that its work is done, the word is set by then, and reading it never waits. */
#ifndef SPVD_LAYER_SUBMISSIONS_H
#define SPVD_LAYER_SUBMISSIONS_H

#include "recording.h"

struct queue {
    struct device *device;
    VkQueue handle;
    uint32_t family;
    VkCommandPool pool;
    SLIST_HEAD(, submission) spare; /* needs the work_lock */
};

struct submission {
    TAILQ_ENTRY(submission) link;
    SLIST_ENTRY(submission) spare_link;
    struct queue *queue;
    uint64_t serial;
    VkCommandBuffer marker;
    struct block *done;
    struct recording **recordings;
    uint32_t recording_count, recording_capacity;
    struct block *old_tables; /* of ranges, which this or earlier work may still read */
};

void queue_free(void *queue);

/* These two are for the thread that submits to the queue. NULL or false if memory ran out. */
struct submission *submission_begin(struct queue *queue);
bool submission_add(struct submission *submission, struct recording *recording);
/* Call it before the driver sees the batch, and cancel if the driver refuses. */
void submission_start(struct submission *submission);
void submission_cancel(struct submission *submission);

/* Call it before the host does anything that can let work start. */
void submissions_publish_ranges(struct device *device);

/* Reports on the work that has finished. */
void submissions_poll(struct device *device);
void submissions_poll_if_tracking(struct device *device);
/* Polls, or abandons if the result says that the device is lost. Returns the result. */
VkResult submissions_observe(struct device *device, VkResult result);
/* Reports on all work, finished or not. */
void submissions_abandon(struct device *device);
/* The same, after giving running work a moment. It calls no Vulkan command. */
void submissions_finish_at_exit(struct device *device);

#endif
