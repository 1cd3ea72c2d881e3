/* Queues, and their work between its submission and its reports.
 *
 * Each batch that holds a draw, a dispatch or a trace ends with a marker: a command buffer that
 * makes the shaders' writes visible to the host and then sets a word in mapped memory. However the
 * program learns that its work is done, the word is set by then, and reading it never waits. A
 * queue's markers run in order, so only its oldest is ever looked at.
 *
 * A batch that may have to wait, for a semaphore or for work that has no marker, also starts with
 * one. Until that has run, the batch cannot have stalled. */
#ifndef SPVD_LAYER_QUEUE_QUEUE_H
#define SPVD_LAYER_QUEUE_QUEUE_H

#include "client/layer/checks/coverage/coverage.h"
#include "client/layer/checks/hazards/hazards.h"
#include "drain.h"
#include "histories.h"
#include "watcher.h"

enum { REMEMBERED_PRESENTS = 64 };

/* What all the queues of a device have been given, and the layer has not yet read. */
struct work {
    struct heap heap; /* for outputs and markers' words */
    struct coverage *coverage;
    struct budget *budget;
    struct stopwatches *stopwatches;
    struct watch watch;

    pthread_mutex_t lock; /* guards the rest, though the atomics may be read without it */
    struct reader reader;
    struct histories histories, marks; /* for `race`; for `hazard` */
    struct hazards *hazards;           /* NULL unless they are looked for */
    struct presented {
        uint64_t swapchain, position;
        uint32_t image;
    } presents[REMEMBERED_PRESENTS]; /* a ring of the latest */
    uint64_t present_count;
    atomic_bool is_lost;
    bool has_shared_signals;
    bool has_given_up_waiting; /* an earlier run of a recording has once not finished in time */
    _Atomic uint64_t call_count;
    uint32_t queue_count;
    _Atomic(struct queue *) queues; /* only ever added to */
    atomic_uint pending;            /* submissions */
    uint64_t serial;                /* of the latest */
    /* Old tables of ranges. Each list moves on when the work up to tables_serial has finished. */
    struct block *replaced_tables, *tables_in_use, *tables_in_caches;
    uint64_t tables_serial;
    struct shadows leaving_shadows; /* which wait for the work up to shadows_serial */
    uint64_t shadows_serial;
    atomic_bool has_unsaved_coverage;
};

struct finished_action {
    const char *name; /* NULL if there has been none */
    uint32_t number;
};

struct queue {
    struct object object;
    struct queue *next;
    struct work *work;
    uint32_t family, lane;

    /* Held from submission_begin until the driver has the batch, so that both see one order even
     * on a queue that threads may share. It guards the two fields after it. */
    pthread_mutex_t submit_lock;
    VkCommandPool pool;
    struct label *labels;
    atomic_bool may_wait; /* it has been given a wait, or other work, since its last marker */

    /* These need the work's lock, though oldest_done may be read without it. */
    TAILQ_HEAD(, submission) pending, spare;
    _Atomic(atomic_uint *) oldest_done; /* NULL if none is pending */
    struct finished_action last_finished;
    bool has_lost_work; /* so the submissions behind that never started */
};

struct submission {
    TAILQ_ENTRY(submission) link;
    struct queue *queue;
    uint64_t serial;
    VkCommandBuffer marker, start_marker; /* the second is made when it is first needed */
    struct block *done;
    struct stopwatch *stopwatch; /* under a budget; or NULL */
    uint64_t start_ms;
    struct execution *executions;
    uint32_t execution_count, execution_capacity;
    uint64_t position;         /* in the timeline of hazards, where it starts */
    struct batch *batch;       /* that waits for its shaders' notes, or NULL */
    struct history *marks;     /* that those shaders use, or NULL */
    bool is_lingering;         /* it was pending at the watcher's last close look too */
    uint64_t breadcrumbs_seen; /* at that look */
    uint32_t looks_in_place;   /* that have seen it there */
};

static inline atomic_uint *done_word(const struct submission *submission)
{
    return (atomic_uint *)(void *)submission->done->bytes;
}

static inline atomic_uint *started_word(const struct submission *submission)
{
    return done_word(submission) + 1;
}

/* Makes a queue known, unless it is or memory ran out. */
void queue_add(struct work *work, VkQueue handle, uint32_t family);
/* Call it after each change to the pending submissions. */
void queue_publish_oldest(struct queue *queue);

/* One with a marker and no executions, or NULL if memory ran out. Needs the submit_lock. */
struct submission *submission_begin(struct queue *queue);
/* For its batch to start with, or NULL if memory ran out. Needs the submit_lock. */
VkCommandBuffer submission_start_marker(struct submission *submission);

#endif
