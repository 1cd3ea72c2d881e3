/* What a word can be where it is used, whatever the shader's inputs: by how it is computed, the
 * tests on the way there, and the way that its loops count. */
#ifndef SPVD_PASSES_ANALYSIS_VALUE_RANGES_H
#define SPVD_PASSES_ANALYSIS_VALUE_RANGES_H

#include "passes/analysis/cfg.h"
#include "passes/analysis/range.h"

#define SPVD_FEW_ROUNDS 4096u

/* Without a sign. What is no 32-bit integer gives SPVD_ANY_WORD. */
struct spvd_word_range spvd_range_at(struct spvd_analysis *analysis, const struct spvd_cfg *cfg,
                                     spvd_id id, uint32_t rpo);

/* Whether a test on the way keeps it below the length of an array or a cooperative matrix, which
 * specialization or the driver gives. */
bool spvd_is_below_length(struct spvd_analysis *analysis, const struct spvd_cfg *cfg, spvd_id id,
                          uint32_t rpo, spvd_id type);

/* Whether a loop goes back at most SPVD_FEW_ROUNDS times. */
struct spvd_rounds {
    bool are_few;
    spvd_id limit; /* or 0. They are few too if this specialization constant, without a sign, is. */
};
struct spvd_rounds spvd_rounds_of(struct spvd_analysis *analysis, const struct spvd_cfg *cfg,
                                  uint32_t header);

#endif
