/* All that a device has been given, in the order of submission, and how much of it the host knows
 * to have finished. Each step and each use of a semaphore has a position. The caller locks. */
#ifndef SPVD_LAYER_CHECKS_HAZARDS_TIMELINE_H
#define SPVD_LAYER_CHECKS_HAZARDS_TIMELINE_H

#include "client/layer/record/describe.h"
#include "client/layer/state/semaphores.h"

/* A lane is a queue, or the host. Further queues share lanes, and so each other's barriers. */
enum { HOST_LANE, LANES = 32 };

#define NOT_COMPLETED UINT64_MAX

struct semaphore_operation {
    TAILQ_ENTRY(semaphore_operation) unseen;
    struct semaphore_operation *next; /* in its batch */
    struct batch *batch;
    struct semaphore *semaphore;
    uint64_t value, stages;
    /* Of a signal: any wait for more than the previous value waits for this one, and all that has a
     * position before follows has finished by then. */
    uint64_t previous, follows;
    bool is_signal, is_unseen;
};

struct kept_run {
    struct run run;
    struct kept_run *next;
    bool is_noting; /* it counts among its recording's noting_runs */
};

struct batch {
    TAILQ_ENTRY(batch) link, in_lane;
    struct spvd_arena arena;
    uint64_t serial, first, end;
    uint64_t completed_at; /* the end of the timeline when the host learnt of it */
    uint32_t lane;
    struct kept_run *runs;
    struct semaphore_operation *operations;

    /* For hazards.c and those that it uses. */
    struct block *context, *notes;
    uint32_t note_capacity;
    struct placed_access *touches, *listed;
    bool is_ready; /* to be judged */
    bool signals_shared;
    bool is_void; /* the driver refused it */
};

/* It has a step or an operation. The host's step has no run. */
struct entry {
    struct batch *batch;
    const struct step *step;
    const struct run *run;
    const struct semaphore_operation *operation;
};

struct timeline {
    struct entry *entries; /* a ring */
    uint64_t capacity, first, end;
    uint64_t serial;
    /* A signal here ended a wait that lies before it, so that order runs against the positions. */
    uint64_t last_late_signal;
    TAILQ_HEAD(, batch) batches, running[LANES];
    uint32_t batch_count;
    bool has_gap; /* memory ran out, so some order may be missing */
};

void timeline_init(struct timeline *timeline);
/* It must have no batches. */
void timeline_finish(struct timeline *timeline);

static inline const struct entry *timeline_at(const struct timeline *timeline, uint64_t position)
{
    return &timeline->entries[position & (timeline->capacity - 1)];
}

/* NULL if memory ran out. The next four add to the newest batch. */
struct batch *timeline_begin(struct timeline *timeline, uint32_t lane);
/* Its secondaries get runs of their own. */
void timeline_add_run(struct timeline *timeline, struct batch *batch, struct run run);
/* These take NULL. The value counts only for a timeline semaphore. */
void timeline_wait(struct timeline *timeline, struct batch *batch, struct semaphore *semaphore,
                   uint64_t value, uint64_t stages);
void timeline_signal(struct timeline *timeline, struct batch *batch, struct semaphore *semaphore,
                     uint64_t value, uint64_t stages, uint64_t follows);
void timeline_set_event(struct timeline *timeline, struct batch *batch, uint64_t event);

/* The host has learnt that this much has finished, and so all that it waited for. */
void timeline_complete_batch(struct timeline *timeline, const struct batch *batch);
void timeline_complete_lane(struct timeline *timeline, uint32_t lane);
void timeline_complete_before(struct timeline *timeline, uint64_t position);
void timeline_complete_signal(struct timeline *timeline, struct semaphore *semaphore,
                              uint64_t value);

void timeline_drop_oldest(struct timeline *timeline);

#endif
