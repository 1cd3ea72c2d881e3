/* The layer's own version of vkNAME is hook_NAME, and serves its aliases too. Defining one is all
 * that it takes: the others are weak symbols that stay null, and go straight to the next layer. */
#ifndef SPVD_LAYER_ENTRY_HOOKS_H
#define SPVD_LAYER_ENTRY_HOOKS_H

#include "client/layer/vk/next.h"

#define DECLARE_HOOK(name)                                                                         \
    __attribute__((weak, visibility("hidden"))) __typeof__(*(PFN_vk##name)0) hook_##name;

DECLARE_HOOK(CreateInstance)
INSTANCE_COMMANDS(DECLARE_HOOK)
DEVICE_COMMANDS(DECLARE_HOOK)

#endif
