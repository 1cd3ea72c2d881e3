/* Turns on the device features that instrumented code needs. */
#ifndef SPVD_LAYER_CORE_FEATURES_H
#define SPVD_LAYER_CORE_FEATURES_H

#include "common/arena.h"
#include "gpu.h"

/* Adds them to info, and fills in what gpu says of features and descriptor limits. Returns why the
 * device cannot be checked, or NULL. */
const char *enable_features(struct gpu *gpu, const struct instance_commands *next,
                            VkPhysicalDevice physical, uint32_t api_version,
                            struct spvd_arena *arena, VkDeviceCreateInfo *info);

#endif
