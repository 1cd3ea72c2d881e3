/* What tensor loads guarantee to their decode functions (SPV_NV_cooperative_matrix2). */
#ifndef SPVD_PASSES_ANALYSIS_DECODERS_H
#define SPVD_PASSES_ANALYSIS_DECODERS_H

#include "passes/analysis/bytes.h"
#include "passes/analysis/tensor_layouts.h"

/* Of one element of a tensor. A block that ends in a run-time array counts with one of those. */
struct spvd_extent spvd_tensor_element(struct spvd_analysis *analysis, spvd_id type);
/* The same for what a decode function's first parameter points to. */
struct spvd_extent spvd_decoded_block(struct spvd_analysis *analysis, spvd_id decoder);

/* Whether only tensor loads call a function, and the size of each can be worked out and takes in
 * all of every block that the function is given. */
bool spvd_blocks_are_measured(struct spvd_analysis *analysis, const struct spvd_function *function);

/* The most that a word of a function can be, if it is a coordinate within a block. Else all ones.
 */
uint32_t spvd_most_in_block(struct spvd_analysis *analysis, const struct spvd_function *function,
                            spvd_id id);

#endif
