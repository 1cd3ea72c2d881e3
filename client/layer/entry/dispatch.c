/* The loader's way into the layer. */
#include "client/layer/vk/extensions.h"
#include "client/run/settings.h"
#include "device.h"

#include <string.h>

static PFN_vkVoidFunction find_hook(const struct hook *const *lists, const char *alias)
{
    const char *name = command_name(alias);
    for (; *lists; lists++)
        for (const struct hook *hook = *lists; hook->name; hook++)
            if (strcmp(name, hook->name) == 0)
                return hook->function;
    return NULL;
}

static const struct hook *const instance_lists[] = {
    instance_hooks, messenger_hooks, extension_hooks, device_creation_hooks, NULL,
};

static const struct hook *const device_lists[] = {
    device_hooks,   resource_hooks, name_hooks,          set_layout_hooks,
    set_hooks,      update_hooks,   layout_hooks,        module_hooks,
    pipeline_hooks, command_hooks,  shader_object_hooks, binding_hooks,
    action_hooks,   submit_hooks,   wait_hooks,          generated_command_hooks,
    NULL,
};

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

/* The loader would obey a disabling variable whatever its value, so the layer judges SPVD_DISABLE
 * itself. It then only passes an instance's commands on. */
static PFN_vkVoidFunction GetDisabledInstanceProcAddr(VkInstance handle, const char *name)
{
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)GetDisabledInstanceProcAddr;
    PFN_vkVoidFunction hook = find_hook((const struct hook *const[]){ instance_hooks, NULL }, name);
    struct instance *instance = handle ? instance_of(handle) : NULL;
    return hook || !instance ? hook : instance->get_proc_addr(handle, name);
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
    bool disabled = layer_is_disabled();
    interface->pfnGetInstanceProcAddr =
        disabled ? GetDisabledInstanceProcAddr : GetInstanceProcAddr;
    interface->pfnGetDeviceProcAddr = disabled ? NULL : GetDeviceProcAddr;
    interface->pfnGetPhysicalDeviceProcAddr = GetPhysicalDeviceProcAddr;
    return VK_SUCCESS;
}
