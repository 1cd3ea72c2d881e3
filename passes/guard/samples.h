/* Which level and layer of its view an instruction reads. */
#ifndef SPVD_PASSES_GUARD_SAMPLES_H
#define SPVD_PASSES_GUARD_SAMPLES_H

#include <spvd/hazard.h>

#include "passes/analysis/texels.h"
#include "passes/analysis/touched.h"
#include "passes/guard/guard.h"

/* The level is a note's detail, as in <spvd/hazard.h>. The layer may be SPVD_ANY_LAYER. */
struct spvd_sampled {
    spvd_id level, layer;
};

/* At the cursor. The driver is asked for an implicit level only where may_ask holds. */
struct spvd_sampled spvd_locate_sample(struct spvd_guard *g, const struct spvd_access *access,
                                       struct spvd_sampling sampling, spvd_id may_ask);
/* Or its slice, in three dimensions. */
spvd_id spvd_layer_of_texel(struct spvd_builder *b, const struct spvd_texel *texel);

#endif
