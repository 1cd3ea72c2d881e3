/* What a tensor layout of SPV_NV_tensor_addressing holds. No instruction reads that back, so the
 * checks and the summary each follow it as a list of words. */
#ifndef SPVD_PASSES_ANALYSIS_TENSOR_LAYOUTS_H
#define SPVD_PASSES_ANALYSIS_TENSOR_LAYOUTS_H

#include "passes/ir/module.h"

/* A layout has these for one dimension after another. */
enum spvd_tensor_field {
    SPVD_TENSOR_BLOCK_SIZE,
    SPVD_TENSOR_DIMENSION,
    SPVD_TENSOR_STRIDE,
    SPVD_TENSOR_OFFSET,
    SPVD_TENSOR_SPAN,
};
#define SPVD_TENSOR_FIELDS 5u
#define SPVD_MAX_TENSOR_DIMENSIONS 5u
#define SPVD_MAX_TENSOR_WORDS (SPVD_TENSOR_FIELDS * SPVD_MAX_TENSOR_DIMENSIONS)

enum spvd_clamp_mode {
    SPVD_CLAMP_UNDEFINED,
    SPVD_CLAMP_CONSTANT,
    SPVD_CLAMP_TO_EDGE,
    SPVD_CLAMP_REPEAT,
    SPVD_CLAMP_MIRROR,
};

static inline bool spvd_is_layout(const struct spvd_module *module, spvd_id type)
{
    return spvd_def_op(module, type) == SPVD_OP_TYPE_TENSOR_LAYOUT;
}

/* Of a layout's type; 0 if its dimensions are not known. */
static inline uint32_t spvd_tensor_words(const struct spvd_module *module, spvd_id type)
{
    int64_t count = 0;
    spvd_constant_value(module, spvd_inst_word(spvd_def(module, type), 2), &count);
    return count > 0 && count <= SPVD_MAX_TENSOR_DIMENSIONS ? (uint32_t)count * SPVD_TENSOR_FIELDS
                                                            : 0;
}

#endif
