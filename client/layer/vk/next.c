#include "next.h"

#include "common/macros.h"

#include <string.h>

struct command {
    const char *spelling, *name;
    size_t offset;
};

#define ROW(level, name, spelling) { "vk" #spelling, "vk" #name, offsetof(struct level, name) },
#define INSTANCE_ALIAS(name, alias) ROW(instance_commands, name, alias)
#define INSTANCE_COMMAND(name) ROW(instance_commands, name, name)
#define DEVICE_ALIAS(name, alias) ROW(device_commands, name, alias)
#define DEVICE_COMMAND(name) ROW(device_commands, name, name)

/* Aliases come last and so win: some drivers hand out a core command that the program's version of
 * Vulkan forbids. */
static const struct command instance_rows[] = { INSTANCE_COMMANDS(INSTANCE_COMMAND)
                                                    INSTANCE_ALIASES(INSTANCE_ALIAS) };
static const struct command device_rows[] = { DEVICE_COMMANDS(DEVICE_COMMAND)
                                                  DEVICE_ALIASES(DEVICE_ALIAS) };

static void store(void *commands, const struct command *row, PFN_vkVoidFunction function)
{
    if (function)
        memcpy((char *)commands + row->offset, &function, sizeof(function));
}

void load_instance_commands(struct instance_commands *commands, PFN_vkGetInstanceProcAddr get,
                            VkInstance instance, uint32_t api_version)
{
    *commands = (struct instance_commands){ 0 };
    for (const struct command *row = instance_rows; row < instance_rows + ARRAY_LEN(instance_rows);
         row++)
        if (api_version < VK_API_VERSION_1_1 || strcmp(row->spelling, row->name) == 0)
            store(commands, row, get(instance, row->spelling));
}

void load_device_commands(struct device_commands *commands, PFN_vkGetDeviceProcAddr get,
                          VkDevice device)
{
    *commands = (struct device_commands){ 0 };
    for (size_t i = 0; i < ARRAY_LEN(device_rows); i++)
        store(commands, &device_rows[i], get(device, device_rows[i].spelling));
}

const char *command_name(const char *alias)
{
    for (size_t i = sizeof(struct device_commands) / sizeof(PFN_vkVoidFunction);
         i < ARRAY_LEN(device_rows); i++)
        if (strcmp(alias, device_rows[i].spelling) == 0)
            return device_rows[i].name;
    return alias;
}

void read_properties(const struct instance_commands *next, VkPhysicalDevice physical, void *chain)
{
    VkPhysicalDeviceProperties2 all = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                        .pNext = chain };
    next->GetPhysicalDeviceProperties2(physical, &all);
}
