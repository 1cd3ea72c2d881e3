/* The layer's own version of vkNAME is hook_NAME, and serves its aliases too. Defining one is all
 * that it takes: the others are weak symbols that stay null, and go straight to the next layer. */
#ifndef SPVD_LAYER_ENTRY_HOOKS_H
#define SPVD_LAYER_ENTRY_HOOKS_H

#include "client/layer/vk/next.h"

#define DECLARE_HOOK(name)                                                                         \
    __attribute__((weak, visibility("hidden"))) __typeof__(*(PFN_vk##name)0) hook_##name;

/* For a SIGNATURE_ of vk/registry.py: a hook that makes a call, and then passes its command on. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOLLOWS(name, parameters, arguments, ...)                                                  \
    void hook_##name parameters                                                                    \
    {                                                                                              \
        struct command_buffer *commands = command_buffer_of(p0);                                   \
        __VA_ARGS__;                                                                               \
        commands->next->name arguments;                                                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DECLARE_HOOK(CreateInstance)
INSTANCE_COMMANDS(DECLARE_HOOK)
DEVICE_COMMANDS(DECLARE_HOOK)

#endif
