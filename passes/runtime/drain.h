/* One loop that writes the pending faults of several checks, whichever way each keeps them. The
 * code that writes a record takes a driver as long to compile as a small shader, so they share it.
 */
#ifndef SPVD_PASSES_RUNTIME_DRAIN_H
#define SPVD_PASSES_RUNTIME_DRAIN_H

#include "passes/runtime/batch.h"

/* As a fault's site: what was taken is no fault after all. */
#define SPVD_NO_SITE UINT32_MAX

struct spvd_taken_fault {
    spvd_id site, values[SPVD_FAULT_VALUES];
};

/* Faults that wait in private variables. Each function emits code at the cursor. */
struct spvd_fault_queue {
    spvd_id (*has_any)(const struct spvd_fault_queue *queue);
    /* Where it has one: removes that. */
    void (*take)(const struct spvd_fault_queue *queue, struct spvd_taken_fault *out);
    void (*after_drain)(const struct spvd_fault_queue *queue); /* may be NULL */
    void *owner;
    const struct spvd_batch *batches; /* of an owner that keeps them so */
    uint32_t batch_count;
};

struct spvd_drain {
    SPVD_LIST(struct spvd_fault_queue) queues;
};

void spvd_drain_emit(struct spvd_runtime *rt, const struct spvd_drain *drain);

#endif
