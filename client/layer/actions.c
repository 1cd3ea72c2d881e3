/* Every command that runs the shaders of a bind point. */
#include "root.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_HOOK(name, point, parameters, arguments)                                            \
    static void name parameters                                                                    \
    {                                                                                              \
        before_action(p0, POINT_##point, "vk" #name)->name arguments;                              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#define LIST_HOOK(name, ...) HOOK(name),

ACTIONS(DEFINE_HOOK)

const struct hook action_hooks[] = { ACTIONS(LIST_HOOK){ 0 } };
