#ifndef SPVD_LAYER_ROOT_H
#define SPVD_LAYER_ROOT_H

#include "commands.h"

/* Gives the action about to be recorded its root, if its shaders need one. Returns the commands of
 * the next layer. */
const struct device_commands *before_action(VkCommandBuffer handle, enum point which,
                                            const char *name);

#endif
