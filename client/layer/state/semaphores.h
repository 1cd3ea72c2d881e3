/* Semaphores and fences, for `hazard`. One that is no timeline counts its signals, and so acts as
 * one. The timeline of checks/hazards has the lock for all but their making. */
#ifndef SPVD_LAYER_STATE_SEMAPHORES_H
#define SPVD_LAYER_STATE_SEMAPHORES_H

#include "state.h"

#include <sys/queue.h>

struct semaphore {
    struct object object;
    bool is_timeline;
    atomic_bool is_shared; /* what signals it, or waits for it, may be out of the layer's sight */
    uint64_t signalled, awaited; /* the greatest that has been submitted */
    /* Its signals that the host has not seen yet, in ascending order. */
    TAILQ_HEAD(unseen_signals, semaphore_operation) unseen;
};

#endif
