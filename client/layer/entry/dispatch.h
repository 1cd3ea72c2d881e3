/* How a file offers its hooks. */
#ifndef SPVD_LAYER_ENTRY_DISPATCH_H
#define SPVD_LAYER_ENTRY_DISPATCH_H

#include "client/layer/vk/next.h"

struct hook {
    const char *name; /* NULL ends a list */
    PFN_vkVoidFunction function;
};

/* The conditional makes the compiler check the function against the command's own type. */
#define HOOK(name)                                                                                 \
    {                                                                                              \
        "vk" #name, (PFN_vkVoidFunction)(1 ? (name) : (PFN_vk##name)0)                             \
    }

extern const struct hook instance_hooks[], messenger_hooks[], extension_hooks[];
extern const struct hook device_creation_hooks[], device_hooks[];
extern const struct hook resource_hooks[], name_hooks[], set_layout_hooks[], set_hooks[],
    update_hooks[];
extern const struct hook layout_hooks[], module_hooks[], pipeline_hooks[], shader_object_hooks[];
extern const struct hook command_hooks[], binding_hooks[];
extern const struct hook action_hooks[], generated_command_hooks[], submit_hooks[], wait_hooks[];

#endif
