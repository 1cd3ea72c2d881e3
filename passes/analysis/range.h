/* Arithmetic on runs of 32-bit words. */
#ifndef SPVD_PASSES_ANALYSIS_RANGE_H
#define SPVD_PASSES_ANALYSIS_RANGE_H

#include "passes/analysis/compute.h"

/* The low words of the numbers from least to most, of which there are at most 2^32. So -1 to 3 is
 * five words, whichever sign an instruction reads them with. */
struct spvd_word_range {
    int64_t least, most;
};

#define SPVD_ANY_WORD ((struct spvd_word_range){ 0, UINT32_MAX })

/* A range with all of the same words, whose ends are what those are with a sign, or without. */
struct spvd_word_range spvd_range_read(struct spvd_word_range range, bool is_signed);
/* What an operation of spvd_operation_of can give. */
struct spvd_word_range spvd_range_compute(uint32_t operation,
                                          const struct spvd_word_range operands[3]);
/* What is left of a range once it is known to stand in that comparison to another. */
struct spvd_word_range spvd_range_narrow(struct spvd_word_range range, uint32_t comparison,
                                         struct spvd_word_range other);

#endif
