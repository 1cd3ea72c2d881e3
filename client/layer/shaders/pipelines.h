/* Creates pipelines of every kind with instrumented stages in place of the program's. */
#ifndef SPVD_LAYER_SHADERS_PIPELINES_H
#define SPVD_LAYER_SHADERS_PIPELINES_H

#include "pipeline_plans.h"

VkResult pipelines_create(const struct pipeline_call *call);

/* For the kinds of pipeline whose shaders are only counted. */
void pipeline_count_stages(struct instrumenter *instrumenter, uint32_t count,
                           const VkPipelineShaderStageCreateInfo *stages, const char *reason);

#endif
