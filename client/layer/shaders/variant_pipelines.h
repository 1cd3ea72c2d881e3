/* Makes the variants of a pipeline. If anything fails it has none, which costs only device time. */
#ifndef SPVD_LAYER_SHADERS_VARIANT_PIPELINES_H
#define SPVD_LAYER_SHADERS_VARIANT_PIPELINES_H

#include "variants.h"

/* info is that of the pipeline itself, with its instrumented stages. */
struct variants variant_pipelines_create(struct variant_shaders *shaders, struct spvd_arena *arena,
                                         VkGraphicsPipelineCreateInfo info, VkPipelineCache cache);

#endif
