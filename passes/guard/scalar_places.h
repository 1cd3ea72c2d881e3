/* Places in a shader's own variables, which have no layout in bytes, and so count scalars. */
#ifndef SPVD_PASSES_GUARD_SCALAR_PLACES_H
#define SPVD_PASSES_GUARD_SCALAR_PLACES_H

#include "passes/guard/guard.h"

/* The count of a type's scalars as a constant, which may be specialized. */
spvd_id spvd_scalar_count(struct spvd_guard *g, spvd_id type);
/* How many scalars of its variable lie before a pointer. */
struct spvd_operand spvd_place_of(struct spvd_guard *g, spvd_id pointer);

#endif
