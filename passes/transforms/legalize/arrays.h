/* Which variables must not be indexed dynamically, and how long they are. */
#ifndef SPVD_PASSES_TRANSFORMS_LEGALIZE_ARRAYS_H
#define SPVD_PASSES_TRANSFORMS_LEGALIZE_ARRAYS_H

#include "passes/transforms/legalize/references.h"

/* How many arrays deep the descriptors lie that an id names; 0 if it names none of those arrays. */
uint32_t spvd_array_dimensions(const struct spvd_module *module, enum spvd_arrays arrays,
                               spvd_id id);
/* The same for the type that an access chain indexes. An untyped one brings its own. */
uint32_t spvd_indexed_dimensions(const struct spvd_module *module, enum spvd_arrays arrays,
                                 const uint32_t *chain);
/* Whether an instruction may index such an array dynamically. It allocates nothing. */
bool spvd_may_index_dynamically(const struct spvd_module *module, enum spvd_arrays arrays);
/* Fills in a variable's array. Returns why it must be left whole, or NULL. */
const char *spvd_array_measure(const struct spvd_trace *trace, struct spvd_reference *variable);

#endif
