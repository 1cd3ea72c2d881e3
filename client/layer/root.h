#ifndef SPVD_LAYER_ROOT_H
#define SPVD_LAYER_ROOT_H

#include "commands.h"

/* Gives the action about to be recorded its root, if its shaders need one. Returns the commands of
 * the next layer. */
const struct device_commands *before_action(VkCommandBuffer handle, enum point which,
                                            const char *name);

/* Preprocessing and its execution have to see the same push constants and sets, perhaps in two
 * command buffers. So both get a root that never changes, and that turns every check off. */
const struct device_commands *before_preprocessing(VkCommandBuffer handle, enum point which);
const struct device_commands *before_generated(VkCommandBuffer handle, enum point which,
                                               const char *name, bool is_preprocessed,
                                               bool switches_shaders);

#endif
