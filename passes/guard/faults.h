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

#endif
