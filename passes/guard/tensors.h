/* Tensor layouts of SPV_NV_tensor_addressing. They cannot be read back, so each has a shadow. */
#ifndef SPVD_PASSES_GUARD_TENSORS_H
#define SPVD_PASSES_GUARD_TENSORS_H

#include "passes/analysis/decoders.h"
#include "passes/guard/guard.h"

/* Gives a shadow to the layout that an instruction makes. */
void spvd_tensor_follow(struct spvd_guard *g, const uint32_t *inst);
/* NULL where a layout has none. */
const spvd_id *spvd_tensor_shadow(const struct spvd_guard *g, spvd_id layout);
void spvd_tensor_set_shadow(struct spvd_guard *g, spvd_id layout, const spvd_id *words);

#endif
