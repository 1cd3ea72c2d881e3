/* A site only puts its access in a private queue, since the code that marks one takes a driver long
 * to compile. The walk knows how full the queue can be, and has it emptied in time. */
#ifndef SPVD_PASSES_CHECKS_HAZARD_QUEUE_H
#define SPVD_PASSES_CHECKS_HAZARD_QUEUE_H

#include "passes/guard/guard.h"
#include "passes/runtime/marks.h"

/* At the cursor. form is that of its item, and runs may be 0. */
void spvd_queue_access(struct spvd_guard *g, struct spvd_queued_access access,
                       enum spvd_note_form form, spvd_id runs);

/* For the hooks. */
void spvd_queue_enter_block(struct spvd_guard *g);
void spvd_queue_leave_block(struct spvd_guard *g);
void spvd_queue_before_call(struct spvd_guard *g, const uint32_t *call);
void spvd_queue_before_exit(struct spvd_guard *g);

#endif
