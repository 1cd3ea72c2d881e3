/* launch_of_NAME says how a direct command numbers its invocations. As with hooks, one that is not
 * defined stays null. */
#ifndef SPVD_LAYER_ENTRY_LAUNCHES_H
#define SPVD_LAYER_ENTRY_LAUNCHES_H

#include "client/layer/vk/next.h"

#include <spvd/proofs.h>

#define UNPACK(...) __VA_ARGS__
#define DECLARE_LAUNCH(name, point, parameters, arguments)                                         \
    __attribute__((weak, visibility("hidden"))) void launch_of_##name(                             \
        struct spvd_command_facts *facts, UNPACK parameters);
ACTIONS(DECLARE_LAUNCH)

#endif
