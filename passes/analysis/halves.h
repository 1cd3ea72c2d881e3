/* Without the Float16 capability a half may only be stored or converted, so it cannot pass through
 * a phi. A float that stands in for it loses signalling NaNs, and perhaps denormals, on its way
 * back. What keeps every bit depends on how the half is used. */
#ifndef SPVD_PASSES_ANALYSIS_HALVES_H
#define SPVD_PASSES_ANALYSIS_HALVES_H

#include "passes/analysis/analysis.h"

enum spvd_half_use {
    SPVD_HALF_WIDENED, /* only converted to wider floats, so a float can stand in for it */
    SPVD_HALF_COPIED,  /* also stored while its source is unchanged, so it can be loaded anew */
    SPVD_HALF_KEPT,    /* it needs the capability */
};

/* The most demanding use of such a value. */
enum spvd_half_use spvd_half_use_of(struct spvd_analysis *analysis, spvd_id value);

#endif
