/* Which variants a pipeline's state allows, and the state that each has. */
#ifndef SPVD_LAYER_SHADERS_VARIANT_STATES_H
#define SPVD_LAYER_SHADERS_VARIANT_STATES_H

#include "common/arena.h"
#include "variants.h"

/* Fills in the info of each variant that is worth having, apart from its stages, and leaves the
 * others zero. own is not a library, and early tests would show in it only through a discard. */
void variant_states_describe(const struct gpu *gpu, struct spvd_arena *arena,
                             const VkGraphicsPipelineCreateInfo *own,
                             VkGraphicsPipelineCreateInfo infos[VARIANT_COUNT],
                             bool dynamic[TEST_STATE_COUNT]);

#endif
