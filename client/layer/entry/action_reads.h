/* reads_of_NAME adds to an action's step the indices and arguments that it reads. As with hooks,
 * one that is not defined stays null. */
#ifndef SPVD_LAYER_ENTRY_ACTION_READS_H
#define SPVD_LAYER_ENTRY_ACTION_READS_H

#include "client/layer/vk/next.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DECLARE_READS(name, point, parameters, arguments)                                          \
    __attribute__((weak, visibility("hidden"))) __typeof__(*(PFN_vk##name)0) reads_of_##name;
/* NOLINTEND(bugprone-macro-parentheses) */
ACTIONS(DECLARE_READS)

#endif
