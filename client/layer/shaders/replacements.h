/* Puts a result's code in place of a pipeline stage's own. */
#ifndef SPVD_LAYER_SHADERS_REPLACEMENTS_H
#define SPVD_LAYER_SHADERS_REPLACEMENTS_H

#include "client/layer/core/gpu.h"
#include "common/arena.h"

#include <spvd/spvd.h>

struct replacement {
    struct replacement *next;
    struct spvd_result *result;
    VkShaderModule module;
};

/* What has to last until the driver returns. */
struct replacements {
    const struct gpu *gpu;
    struct spvd_arena *arena;
    struct replacement *first;
};

/* stage is a copy of the program's. If this succeeds, the list owns the result. */
bool replacements_add(struct replacements *replacements, VkPipelineShaderStageCreateInfo *stage,
                      struct spvd_result *result);
void replacements_release(struct replacements *replacements);

#endif
