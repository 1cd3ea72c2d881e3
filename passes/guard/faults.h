/* Decides when faults are reported. A failed site only sets a bit in its group's batch. Saved
 * values hold registers until they are reported, so only a few groups stay to the shader's end.
 * Each other one is reported at the first point that all its paths reach; a path that leaves before
 * that is served at the end. */
#ifndef SPVD_PASSES_GUARD_FAULTS_H
#define SPVD_PASSES_GUARD_FAULTS_H

#include "passes/guard/failures.h"
#include "passes/guard/sites.h"

/* Lists a site that faults where passes is false. Call it outside any branch of your own. */
void spvd_expect(struct spvd_guard *g, struct spvd_site *site, spvd_id passes,
                 const struct spvd_operand values[SPVD_FAULT_VALUES]);

/* The same, where passes does not yet allow for the root's switch. Returns one that does. */
spvd_id spvd_expect_if_on(struct spvd_guard *g, struct spvd_site *site, spvd_id passes,
                          const struct spvd_operand values[SPVD_FAULT_VALUES]);

/* Leaves the function with zero, and sees that its pending faults are still reported. */
bool spvd_can_return_early(const struct spvd_guard *g);
void spvd_return_early_if(struct spvd_guard *g, spvd_id condition);

/* ---- For the rest of this folder ---- */

/* spvd_expect, but the caller emits the failure. That has no mask if nothing is to be reported. */
void spvd_fault_list(struct spvd_guard *g, struct spvd_site *site,
                     const struct spvd_operand values[SPVD_FAULT_VALUES],
                     enum spvd_failure_place place, struct spvd_failure *out);
void spvd_faults_create(struct spvd_guard *g);
void spvd_faults_enter_block(struct spvd_guard *g);
void spvd_faults_leave_block(struct spvd_guard *g);
void spvd_faults_leave_function(struct spvd_guard *g);
/* Writes every record that is still pending. Emit it before each way out of the shader: as a call,
 * or in full once every site is listed. */
void spvd_call_finish(struct spvd_guard *g);
void spvd_emit_finish(struct spvd_guard *g);
spvd_id spvd_finish_function(struct spvd_guard *g);

/* How far the walk of one function has come: to a block, and past so many checkpoints of hangs.c.
 */
struct spvd_progress {
    uint32_t rpo, checkpoints;
};

struct spvd_group {
    struct spvd_storage storage;
    uint32_t first_row;
    bool is_resident; /* its values may hold their registers until the shader ends */
    bool escapes;     /* the shader may end while a report is pending */
    const struct spvd_function *function;
    struct spvd_progress started, flushed; /* flushed is all ones until it has been reported */
    uint32_t reach; /* the greatest rpo that a branch since its start goes to */
};

/* These return how many there are so far. */
uint32_t spvd_groups_of(const struct spvd_guard *g, const struct spvd_group **groups);
uint32_t spvd_row_count(const struct spvd_guard *g);
/* Reports at most SPVD_MAX_BATCHES of them at the cursor. No row from row_limit on has failed. */
void spvd_groups_report(struct spvd_guard *g, const struct spvd_group *const *groups,
                        uint32_t count, uint32_t row_limit, spvd_row_handler *write);
/* Reports some rows of one function, which are in order. It leaves out those whose groups are
 * always reported before the rpo end. */
void spvd_rows_report(struct spvd_guard *g, const uint32_t *rows, uint32_t count, uint32_t end);

#endif
