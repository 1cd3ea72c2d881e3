/* What the state of a graphics pipeline means for its fragment tests. */
#ifndef SPVD_LAYER_SHADERS_EARLY_TESTS_H
#define SPVD_LAYER_SHADERS_EARLY_TESTS_H

#include "client/layer/vk/api.h"
#include "common/arena.h"

#include <stdbool.h>

/* Whether the state would show that the tests have been made early. */
enum early_tests {
    EARLY_TESTS_MAY_SHOW,
    EARLY_TESTS_SHOW_AS_WITH_DISCARD, /* alpha-to-coverage takes samples away */
    EARLY_TESTS_DO_NOT_SHOW,
};

/* own_parts are those that info describes, and does not take from a library. */
enum early_tests early_tests_of(struct spvd_arena *arena, const VkGraphicsPipelineCreateInfo *info,
                                uint64_t flags, VkGraphicsPipelineLibraryFlagsEXT own_parts);

bool is_dynamic(const VkGraphicsPipelineCreateInfo *info, VkDynamicState state);

#endif
