/* Tells the daemon where a stage finds its descriptors, and the driver where it finds the root. */
#ifndef SPVD_LAYER_SHADERS_MAPPINGS_H
#define SPVD_LAYER_SHADERS_MAPPINGS_H

#include "client/layer/state/layouts.h"

/* Gives a request the mappings of a layout's sets in descriptor buffers. */
bool mappings_of_sets(struct spvd_arena *arena, const struct layout *layout,
                      struct spvd_request *request);
/* Gives it those in a stage's chain, and a root in push data. */
bool mappings_of_stage(struct state *state, struct spvd_arena *arena, const void *chain,
                       struct spvd_request *request);
/* Adds the root's to the chain of a stage that has been instrumented. All three return false if
 * memory ran out. */
bool mappings_add_root(struct spvd_arena *arena, const void **chain, VkShaderStageFlagBits stage);

#endif
