/* What an invocation's own variables hold, a cell for each scalar, and what it reads from push
 * constants and built-ins. Any other memory gives unknown words. */
#ifndef SPVD_PASSES_SUMMARY_VARIABLES_H
#define SPVD_PASSES_SUMMARY_VARIABLES_H

#include "passes/summary/built_ins.h"

struct spvd_variables {
    struct spvd_values *values;
    struct spvd_built_ins built_ins;
    struct spvd_map numbers; /* from a pointer's id to its target, from 1 */
    SPVD_LIST(struct spvd_target) targets;
    /* Those of the private variables, and then of each function that has been entered. The ways
     * through a function share an array until one of them changes it. */
    spvd_symbol *cells;
    uint32_t cell_count, private_count;
    bool owns_cells;
};

void spvd_variables_create(struct spvd_variables *variables, struct spvd_values *values,
                           const struct spvd_entry_point *entry);
/* Adds its variables' cells. To leave it, put the count back. */
void spvd_variables_enter(struct spvd_variables *variables, const struct spvd_function *function);
void spvd_variables_pass(struct spvd_variables *variables, spvd_id parameter, spvd_id argument);
/* The cells, to be changed. */
spvd_symbol *spvd_variables_edit(struct spvd_variables *variables);

void spvd_variables_forget_private(struct spvd_variables *variables);
/* Whether the private variables hold the same in those cells as in the current ones. */
bool spvd_variables_agree(const struct spvd_variables *variables, const spvd_symbol *cells);

/* For any instruction but a call or a phi. What a callback does is left to the caller. Returns
 * whether it has given the result its value. */
bool spvd_variables_follow(struct spvd_variables *variables, const uint32_t *inst);

#endif
