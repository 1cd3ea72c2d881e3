/* arguments_of_NAME fills in its command buffer's arguments, which start as zeros. As with hooks,
 * one that is not defined stays null. */
#ifndef SPVD_LAYER_ENTRY_ACTION_ARGUMENTS_H
#define SPVD_LAYER_ENTRY_ACTION_ARGUMENTS_H

#include "client/layer/vk/next.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DECLARE_ARGUMENTS(name, point, parameters, arguments)                                      \
    __attribute__((weak, visibility("hidden"))) void arguments_of_##name parameters;
/* NOLINTEND(bugprone-macro-parentheses) */
ACTIONS(DECLARE_ARGUMENTS)

#endif
