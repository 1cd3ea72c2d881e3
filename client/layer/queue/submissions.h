/* Work between its submission and its reports.
 *
 * Each batch that holds instrumented commands ends with a marker: a command buffer that makes the
 * shaders' writes visible to the host and then sets a word in mapped memory. However the program
 * learns that its work is done, the word is set by then, and reading it never waits. A queue's
 * markers run in order, so only its oldest is ever looked at. */
#ifndef SPVD_LAYER_QUEUE_SUBMISSIONS_H
#define SPVD_LAYER_QUEUE_SUBMISSIONS_H

#include "drain.h"

struct queue {
    struct queue *next;
    struct device *device;
    VkQueue handle;
    uint32_t family;

    /* Held from submission_begin until the driver has the batch, so that both see one order even
     * on a queue that threads may share. It guards the two fields after it. */
    pthread_mutex_t submit_lock;
    VkCommandPool pool;
    struct label *labels;

    /* These need the work.lock, though oldest_done may be read without. */
    TAILQ_HEAD(, submission) pending, spare;
    _Atomic(atomic_uint *) oldest_done; /* NULL if none is pending */
};

struct submission {
    TAILQ_ENTRY(submission) link;
    struct queue *queue;
    uint64_t serial;
    VkCommandBuffer marker;
    struct block *done;
    struct execution *executions;
    uint32_t execution_count, execution_capacity;
    bool is_lingering; /* it was pending at the watcher's last close look too */
};

void submissions_init(struct device *device);

/* Makes a queue known, unless it is or memory ran out. */
void queue_add(struct device *device, VkQueue handle, uint32_t family);
void queue_free(void *queue);

/* These need the queue's submit_lock. NULL or false if memory ran out. */
struct submission *submission_begin(struct queue *queue);
bool submission_add(struct submission *submission, struct recording *recording);
/* Call it before the driver sees the batch, and cancel if the driver refuses. */
void submission_start(struct submission *submission);
void submission_cancel(struct submission *submission);

/* Call it before the host does anything that can let work start. */
void submissions_publish_ranges(struct device *device);

/* These three call the program's messengers, so the caller holds no lock. The first reports on the
 * work that has finished, and the second on all work. */
void submissions_poll(struct device *device);
void submissions_abandon(struct device *device);
/* Polls, or abandons if the result says that the device is lost. Returns the result. */
VkResult submissions_observe(struct device *device, VkResult result);

/* Reports on all work, after giving it a moment. It calls neither Vulkan nor a messenger. */
void submissions_finish(struct device *device);

#endif
