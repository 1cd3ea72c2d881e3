#ifndef SPVD_LAYER_SHADERS_EARLY_TESTS_H
#define SPVD_LAYER_SHADERS_EARLY_TESTS_H

#include "client/layer/vk/api.h"
#include "common/arena.h"

#include <stdbool.h>

/* Whether no state of the pipeline would show that its fragment tests have been made early.
 * own_parts are those that info describes, and does not take from a library. */
bool early_tests_would_not_show(struct spvd_arena *arena, const VkGraphicsPipelineCreateInfo *info,
                                uint64_t flags, VkGraphicsPipelineLibraryFlagsEXT own_parts);

#endif
