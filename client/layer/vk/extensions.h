/* What the layer adds to an instance or a device, and what it makes of commands that it lacks. */
#ifndef SPVD_LAYER_VK_EXTENSIONS_H
#define SPVD_LAYER_VK_EXTENSIONS_H

#include "common/arena.h"
#include "next.h"

struct extension_list {
    VkExtensionProperties *at;
    uint32_t count;
};

bool list_device_extensions(const struct instance_commands *next, VkPhysicalDevice physical,
                            struct spvd_arena *arena, struct extension_list *out);
bool extension_is_listed(const struct extension_list *list, const char *name);
bool extension_is_enabled(const VkDeviceCreateInfo *info, const char *name);

/* These return false if memory ran out. */
bool add_instance_extensions(struct spvd_arena *arena, VkInstanceCreateInfo *info);
bool add_device_extension(struct spvd_arena *arena, VkDeviceCreateInfo *info, const char *name);

/* Whether a command that the layer does not know looks as if it needed a root. */
bool command_may_run_shaders(const char *name);
/* Likewise, whether it may write to a buffer or an image. */
bool command_may_write_memory(const char *name);

#endif
