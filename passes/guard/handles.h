/* Loads images, samplers and acceleration structures again, where added code needs them. */
#ifndef SPVD_PASSES_GUARD_HANDLES_H
#define SPVD_PASSES_GUARD_HANDLES_H

#include "passes/guard/guard.h"

/* An image, sampler or acceleration structure, loaded again in the sub-block under the cursor. */
spvd_id spvd_handle_here(struct spvd_guard *g, spvd_id handle);
/* Whether its pointer or handle is NonUniform, or the image behind its texel pointer is. */
bool spvd_is_non_uniform(const struct spvd_module *module, const struct spvd_access *access);
/* Why the image behind an access to a texel must not be asked for its size, or NULL. */
const char *spvd_why_no_query(struct spvd_guard *g, const struct spvd_access *access);
/* That image, loaded at the cursor. */
spvd_id spvd_image_here(struct spvd_guard *g, const struct spvd_access *access);

#endif
