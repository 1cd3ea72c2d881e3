/* What each instruction on floats can do to a NaN or an infinity. */
#ifndef SPVD_PASSES_SHADOW_FLOAT_OPS_H
#define SPVD_PASSES_SHADOW_FLOAT_OPS_H

#include "passes/analysis/locals.h"

enum spvd_float_role {
    SPVD_FLOAT_OTHER,       /* its result is none, whatever its operands */
    SPVD_FLOAT_CARRIES,     /* it may pass one on, in a way that a search cannot repeat */
    SPVD_FLOAT_PASSES,      /* it may pass one on */
    SPVD_FLOAT_KEEPS,       /* it passes on each as it is, and makes none */
    SPVD_FLOAT_MAKES,       /* it may also make one, or take one away */
    SPVD_FLOAT_ACCUMULATES, /* it may make one, and always passes one on */
    SPVD_FLOAT_NARROWS,     /* it may make an infinity, in a half that cannot be computed with */
};

/* Of a computation or a reduction, and of a write to an image. */
enum spvd_float_role spvd_float_role_of(struct spvd_analysis *analysis, const uint32_t *inst);

/* Whether a driver may fuse it with an addition that takes its result. */
bool spvd_is_product(const uint32_t *inst);

#endif
