/* NaNs and infinities in cooperative matrices. Which invocation holds an element is not known, so a
 * matrix has one shadow, and each instruction that may spoil one is followed by a look at all of
 * it. */
#ifndef SPVD_PASSES_SHADOW_MATRICES_H
#define SPVD_PASSES_SHADOW_MATRICES_H

#include "passes/shadow/tracer.h"

/* Whether a value is a matrix of floats that a subgroup or a workgroup holds. */
bool spvd_is_traced_matrix(struct spvd_analysis *analysis, spvd_id value);

/* After an instruction that gives such a matrix. */
spvd_id spvd_matrix_shadow(struct spvd_tracer *t, const uint32_t *inst, bool may_make);
/* Its shadow, if this invocation holds an element that is of that shadow's class. */
spvd_id spvd_matrix_confirm(struct spvd_tracer *t, spvd_id matrix, spvd_id shadow);

/* Whether an instruction stores such a matrix to a buffer through a tensor layout. */
bool spvd_stores_traced_tensor(struct spvd_analysis *analysis, const uint32_t *inst);
/* Before it: a condition under which it drops no element, where 0 is true. Returns false if none is
 * known. */
bool spvd_stores_whole_matrix(struct spvd_guard *g, const uint32_t *store, spvd_id *condition);

/* Whether an instruction loads or stores such a matrix at a known tile of shared floats. */
bool spvd_has_traced_tile(struct spvd_analysis *analysis, const uint32_t *inst);
/* Before such a store: every place of the tile gets the matrix's maker. */
void spvd_matrix_store_shared(struct spvd_tracer *t, const uint32_t *store);
/* After such a load: a shadow that names the place of the tile's worst value. */
spvd_id spvd_matrix_load_shared(struct spvd_tracer *t, const uint32_t *load);

#endif
