/* Values that a driver can see are the same for all invocations. */
#ifndef SPVD_PASSES_ANALYSIS_UNIFORM_H
#define SPVD_PASSES_ANALYSIS_UNIFORM_H

#include "passes/ir/module.h"

struct spvd_uniformity;
struct spvd_uniformity *spvd_uniformity_find(const struct spvd_module *module);

/* Whether a value is made only of constants, the workgroup's id, and what they pick from push
 * constants and buffers. It errs towards false. */
bool spvd_is_plainly_uniform(const struct spvd_uniformity *uniformity, spvd_id value);
/* Whether that holds for every index into an array of images or samplers. */
bool spvd_picks_uniformly(const struct spvd_uniformity *uniformity);

#endif
