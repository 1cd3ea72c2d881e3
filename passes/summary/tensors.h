/* The symbols of tensor layouts, and how far a load or a store through one reaches. They mirror
 * guard/tensors.c and guard/slices.c. */
#ifndef SPVD_PASSES_SUMMARY_TENSORS_H
#define SPVD_PASSES_SUMMARY_TENSORS_H

#include "passes/analysis/access.h"
#include "passes/analysis/tensor_layouts.h"
#include "passes/summary/values.h"

/* For an instruction whose result is a layout, and that touches no memory. */
void spvd_layout_compute(struct spvd_values *values, const uint32_t *inst);

static inline spvd_symbol spvd_layout_symbol(const struct spvd_values *values, spvd_id layout,
                                             uint32_t dimension, enum spvd_tensor_field field)
{
    return spvd_scalar_symbol(values, layout, dimension * SPVD_TENSOR_FIELDS + field);
}

/* Of the blocks by which a load with a decode function is measured. */
spvd_symbol spvd_decoded_bytes_symbol(struct spvd_values *values, const uint32_t *load);
/* At least the bytes from its pointer to the end of the last element that it touches. */
spvd_symbol spvd_tensor_bytes_symbol(struct spvd_values *values, const struct spvd_access *access);

#endif
