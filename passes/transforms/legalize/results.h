/* How the results of a switch's cases meet in a phi. */
#ifndef SPVD_PASSES_TRANSFORMS_LEGALIZE_RESULTS_H
#define SPVD_PASSES_TRANSFORMS_LEGALIZE_RESULTS_H

#include "passes/ir/builder.h"

/* False for an 8- or 16-bit type that the module may only load, store and convert. */
bool spvd_result_is_full(const struct spvd_module *module, spvd_id type);
/* Whether a phi can take the type or its wide form, and spvd_result_zero can serve it. */
bool spvd_result_can_merge(const struct spvd_module *module, spvd_id type);
/* May emit instructions, as no constant can hold a device address. */
spvd_id spvd_result_zero(struct spvd_builder *b, spvd_id type);

#endif
