/* Makes the variants of a pipeline. If anything fails it has none, which costs only device time. */
#ifndef SPVD_LAYER_SHADERS_VARIANT_PIPELINES_H
#define SPVD_LAYER_SHADERS_VARIANT_PIPELINES_H

#include "executables.h"

struct variant_plan;

/* For a whole pipeline whose stages have been through shader_instrument(). It has the daemon start
 * on the variants' stages, and returns NULL if there are to be none. */
struct variant_plan *variants_plan(struct instrumenter *instrumenter, struct spvd_arena *arena,
                                   const VkGraphicsPipelineCreateInfo *info, uint64_t flags,
                                   struct executable *executable,
                                   const struct shader_source *sources);

/* Gives the executable its variants. */
void variants_create(struct variant_plan *plan, VkPipelineCache cache);
/* Takes NULL. */
void variant_plan_release(struct variant_plan *plan);

#endif
