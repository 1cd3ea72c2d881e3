/* The last byte that a matrix touches in a slice of a tensor, as SPV_NV_cooperative_matrix2 defines
 * its addressing. */
#ifndef SPVD_PASSES_GUARD_SLICES_H
#define SPVD_PASSES_GUARD_SLICES_H

#include "passes/guard/tensors.h"

/* Of what spvd_tensor_element gives, once it is specialized. */
spvd_id spvd_element_bytes(struct spvd_builder *b, struct spvd_extent element);
/* From the pointer to the end of the last element. Returns why that is not known, or NULL. */
const char *spvd_tensor_size(struct spvd_guard *g, const struct spvd_access *access,
                             struct spvd_operand *size);
/* In a decode function: from the tensor's start to the block with those coordinates. */
spvd_id spvd_tensor_block_offset(struct spvd_guard *g, const spvd_id *shadow, spvd_id coordinates);

#endif
