/* Decides when faults are reported. A failed site only leaves a note in a group's ledger. Kept
 * values hold registers until they are reported, so only a few groups stay to the shader's end.
 * Each other one is reported at the first point that all its paths reach; a path that leaves before
 * that is served at the end. */
#ifndef SPVD_PASSES_GUARD_FAULTS_H
#define SPVD_PASSES_GUARD_FAULTS_H

#include "passes/guard/notes.h"
#include "passes/guard/sites.h"

/* Lists a site that faults where passes is false. Call it outside any branch of your own. */
void spvd_expect(struct spvd_guard *g, struct spvd_site *site, spvd_id passes,
                 const struct spvd_operand values[SPVD_FAULT_VALUES]);

/* The same, where passes does not yet allow for the root's switch. Returns one that does. */
spvd_id spvd_expect_if_on(struct spvd_guard *g, struct spvd_site *site, spvd_id passes,
                          const struct spvd_operand values[SPVD_FAULT_VALUES]);

/* Leaves the function with zero, and sees that what it owes is still reported. */
bool spvd_can_return_early(const struct spvd_guard *g);
void spvd_return_early_if(struct spvd_guard *g, spvd_id condition);

/* ---- For the rest of this folder ---- */

/* spvd_expect, but for emitting the note. is_guarded promises it a branch that only a failure
 * takes. */
void spvd_fault_list(struct spvd_guard *g, struct spvd_site *site,
                     const struct spvd_operand values[SPVD_FAULT_VALUES], bool is_guarded,
                     struct spvd_note *out);
void spvd_faults_create(struct spvd_guard *g);
void spvd_faults_enter_block(struct spvd_guard *g);
void spvd_faults_leave_block(struct spvd_guard *g);
void spvd_faults_leave_function(struct spvd_guard *g);
/* Writes every record that is still owed. Emit it before each way out of the shader: as a call, or
 * in full once every site is listed. */
void spvd_call_finish(struct spvd_guard *g);
void spvd_emit_finish(struct spvd_guard *g);
spvd_id spvd_finish_function(struct spvd_guard *g);

/* A place in the walk of one function. It counts the pauses of hangs.c too, which tells two
 * moments in one block apart. */
struct spvd_moment {
    uint32_t place, pauses;
};

struct spvd_group {
    struct spvd_notebook book;
    uint32_t first_row;
    bool is_resident;
    bool escapes; /* the shader may end while it owes a report */
    const struct spvd_function *function;
    struct spvd_moment started, flushed; /* the second is all ones until then */
    uint32_t reach;                      /* the last place that a branch since its start goes to */
};

/* Returns how many there are so far, and gives the count of their rows. */
uint32_t spvd_groups_of(const struct spvd_guard *g, const struct spvd_group **groups,
                        uint32_t *row_count);
/* Reports at most SPVD_MAX_LEDGERS of them at the cursor. No row from row_limit on has failed. */
void spvd_groups_report(struct spvd_guard *g, const struct spvd_group *const *groups,
                        uint32_t count, uint32_t row_limit, spvd_payment *write);

#endif
