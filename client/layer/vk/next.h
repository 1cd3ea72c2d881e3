/* The commands of the next layer. Each has its newest name, which stands for its aliases too. */
#ifndef SPVD_LAYER_VK_NEXT_H
#define SPVD_LAYER_VK_NEXT_H

#include "api.h"
#include "vk/registry.h"

#define COMMAND_MEMBER(name) PFN_vk##name name;

struct instance_commands {
    INSTANCE_COMMANDS(COMMAND_MEMBER)
};

struct device_commands {
    DEVICE_COMMANDS(COMMAND_MEMBER)
};

void load_instance_commands(struct instance_commands *commands, PFN_vkGetInstanceProcAddr get,
                            VkInstance instance, uint32_t api_version);
void load_device_commands(struct device_commands *commands, PFN_vkGetDeviceProcAddr get,
                          VkDevice device);

/* Fills a chain of structs, which may be NULL. */
void read_properties(const struct instance_commands *next, VkPhysicalDevice physical, void *chain);

/* The name that an alias of a device's command stands for, or else the given one. */
const char *command_name(const char *alias);

#endif
