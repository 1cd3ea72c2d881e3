/* The loader's way into the layer, and the layer's way on to the next. */
#include "common/macros.h"
#include "device.h"
#include "extensions.h"

#include <stdio.h>
#include <string.h>

static const char *const promoted_suffixes[] = { "KHR", "AMD" };

static bool names_command(const char *name, const char *command)
{
    size_t length = strlen(command);
    if (strncmp(name, command, length) != 0)
        return false;
    for (size_t i = 0; i < ARRAY_LEN(promoted_suffixes); i++)
        if (strcmp(name + length, promoted_suffixes[i]) == 0)
            return true;
    return name[length] == '\0';
}

static PFN_vkVoidFunction find_hook(const struct hook *const *lists, const char *name)
{
    for (; *lists; lists++)
        for (const struct hook *hook = *lists; hook->name; hook++)
            if (names_command(name, hook->name))
                return hook->function;
    return NULL;
}

static const struct hook *const instance_lists[] = {
    instance_hooks, messenger_hooks, extension_hooks, device_creation_hooks, NULL,
};

static const struct hook *const device_lists[] = {
    device_hooks,  resource_hooks,      name_hooks,
    shape_hooks,   set_hooks,           update_hooks,
    layout_hooks,  module_hooks,        pipeline_hooks,
    command_hooks, shader_object_hooks, binding_hooks,
    action_hooks,  push_constant_hooks, push_descriptor_hooks,
    submit_hooks,  wait_hooks,          descriptor_buffer_hooks,
    NULL,
};

void load_instance_commands(struct instance_commands *commands, PFN_vkGetInstanceProcAddr get,
                            VkInstance instance, uint32_t api_version)
{
#define LOAD(name) commands->name = (PFN_vk##name)get(instance, "vk" #name);
    INSTANCE_COMMANDS(LOAD)
#undef LOAD
    if (api_version < VK_API_VERSION_1_1)
        commands->GetPhysicalDeviceFeatures2 =
            (PFN_vkGetPhysicalDeviceFeatures2)get(instance, "vkGetPhysicalDeviceFeatures2KHR");
}

/* Suffixes first: some drivers hand out a core command that the program's version forbids. */
static PFN_vkVoidFunction load_command(PFN_vkGetDeviceProcAddr get, VkDevice device,
                                       const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(promoted_suffixes); i++) {
        char suffixed[96];
        snprintf(suffixed, sizeof(suffixed), "%s%s", name, promoted_suffixes[i]);
        PFN_vkVoidFunction function = get(device, suffixed);
        if (function)
            return function;
    }
    return get(device, name);
}

void load_device_commands(struct device_commands *commands, PFN_vkGetDeviceProcAddr get,
                          VkDevice device)
{
#define LOAD(name) commands->name = (PFN_vk##name)load_command(get, device, "vk" #name);
    DEVICE_COMMANDS(LOAD)
#undef LOAD
}

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice handle, const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)GetDeviceProcAddr;
    struct device *device = handle ? device_of(handle) : NULL;
    PFN_vkVoidFunction next = device ? device->get_proc_addr(handle, name) : NULL;
    if (!next)
        return NULL;
    PFN_vkVoidFunction hook = find_hook(device_lists, name);
    if (!hook && command_may_run_shaders(name))
        device->unchecked_reason = "the device has a draw or dispatch that is newer than the layer";
    return hook ? hook : next;
}

static PFN_vkVoidFunction GetInstanceProcAddr(VkInstance handle, const char *name)
{
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)GetInstanceProcAddr;
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)GetDeviceProcAddr;
    PFN_vkVoidFunction hook = find_hook(instance_lists, name);
    /* Layers above ask for vkCreateDevice without an instance. */
    struct instance *instance = handle ? instance_of(handle) : NULL;
    if (!instance)
        return hook;
    PFN_vkVoidFunction next = instance->get_proc_addr(handle, name);
    if (!hook)
        hook = find_hook(device_lists, name);
    return hook && next ? hook : next;
}

static PFN_vkVoidFunction GetPhysicalDeviceProcAddr(VkInstance handle, const char *name)
{
    struct instance *instance = handle ? instance_of(handle) : NULL;
    if (!instance || !instance->get_physical_proc_addr)
        return NULL;
    return instance->get_physical_proc_addr(handle, name);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *interface)
{
    if (interface->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    interface->loaderLayerInterfaceVersion = 2;
    interface->pfnGetInstanceProcAddr = GetInstanceProcAddr;
    interface->pfnGetDeviceProcAddr = GetDeviceProcAddr;
    interface->pfnGetPhysicalDeviceProcAddr = GetPhysicalDeviceProcAddr;
    return VK_SUCCESS;
}
