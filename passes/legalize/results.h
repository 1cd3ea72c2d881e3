/* How the results of a switch's cases meet in a phi, with no capability that the module lacks. */
#ifndef SPVD_PASSES_LEGALIZE_RESULTS_H
#define SPVD_PASSES_LEGALIZE_RESULTS_H

#include "passes/ir/builder.h"

/* False for an 8- or 16-bit type that the module may only load, store and convert. */
bool spvd_result_is_full(const struct spvd_module *module, spvd_id type);
/* Whether spvd_result_wide_type and spvd_result_zero can serve the type. */
bool spvd_result_can_merge(const struct spvd_module *module, spvd_id type);

/* The type itself if it is full, else its 32-bit form. conversion goes either way, or is 0. */
spvd_id spvd_result_wide_type(struct spvd_builder *b, spvd_id type, uint32_t *conversion);
/* May emit instructions, as no constant can hold a device address. */
spvd_id spvd_result_zero(struct spvd_builder *b, spvd_id type);

/* What an OpCopyMemory copies; 0 if both pointers are untyped. */
spvd_id spvd_copied_type(const struct spvd_module *module, const uint32_t *copy);

#endif
