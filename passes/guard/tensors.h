/* Tensor layouts of SPV_NV_tensor_addressing. They cannot be read back, so each has a shadow. */
#ifndef SPVD_PASSES_GUARD_TENSORS_H
#define SPVD_PASSES_GUARD_TENSORS_H

#include "passes/analysis/decoders.h"
#include "passes/guard/guard.h"

/* A shadow holds these for one dimension after another. */
enum spvd_tensor_field {
    SPVD_TENSOR_BLOCK_SIZE,
    SPVD_TENSOR_DIMENSION,
    SPVD_TENSOR_STRIDE,
    SPVD_TENSOR_OFFSET,
    SPVD_TENSOR_SPAN,
};
#define SPVD_TENSOR_FIELDS 5u
#define SPVD_MAX_TENSOR_WORDS (SPVD_TENSOR_FIELDS * SPVD_MAX_TENSOR_DIMENSIONS)

/* Of a layout type's shadow; 0 if its dimensions are not known. */
uint32_t spvd_tensor_words(const struct spvd_module *module, spvd_id type);
/* Gives a shadow to the layout that an instruction makes. */
void spvd_tensor_follow(struct spvd_guard *g, const uint32_t *inst);
/* NULL where a layout has none. */
const spvd_id *spvd_tensor_shadow(const struct spvd_guard *g, spvd_id layout);
void spvd_tensor_set_shadow(struct spvd_guard *g, spvd_id layout, const spvd_id *words);

#endif
