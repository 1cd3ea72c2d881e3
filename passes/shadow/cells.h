/* Memory for shadows: a flat array of words beside each variable, and beside each phi, parameter
 * and function's result. Shaders do not recurse, so private memory will do for the last two. A
 * driver keeps all of it in registers wherever it so keeps the original. */
#ifndef SPVD_PASSES_SHADOW_CELLS_H
#define SPVD_PASSES_SHADOW_CELLS_H

#include "passes/shadow/tracer.h"

/* owner is a phi, a parameter, a function, or a pointer into a followed variable. The shadow's
 * count says how much is meant. */
void spvd_cells_read(struct spvd_tracer *t, spvd_id owner, struct spvd_shadow *shadow);
void spvd_cells_write(struct spvd_tracer *t, spvd_id owner, const struct spvd_shadow *shadow);
/* Between whole variables of any size. from may be 0, which stands for good values. */
void spvd_cells_copy(struct spvd_tracer *t, spvd_id from, spvd_id to);

struct spvd_cells *spvd_cells_of(struct spvd_tracer *t, spvd_id owner);

#endif
