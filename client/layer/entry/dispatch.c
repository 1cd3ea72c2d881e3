/* The loader's way into the layer. */
#include "client/layer/vk/extensions.h"
#include "client/run/settings.h"
#include "handles.h"

#include <stdio.h>
#include <string.h>

static const struct hook {
    const char *name;
    PFN_vkVoidFunction function;
} hooks[] = {
#define HOOK(name) { "vk" #name, (PFN_vkVoidFunction)hook_##name },
    HOOK(CreateInstance) INSTANCE_COMMANDS(HOOK) DEVICE_COMMANDS(HOOK)
};

static PFN_vkVoidFunction find_hook(const char *alias)
{
    const char *name = command_name(alias);
    for (const struct hook *hook = hooks; hook < hooks + ARRAY_LEN(hooks); hook++)
        if (hook->function && strcmp(name, hook->name) == 0)
            return hook->function;
    return NULL;
}

PFN_vkVoidFunction hook_GetDeviceProcAddr(VkDevice handle, const char *name)
{
    struct device *device = handle ? device_of(handle) : NULL;
    PFN_vkVoidFunction hook = find_hook(name);
    if (!device)
        return hook;
    PFN_vkVoidFunction next = device->get_proc_addr(handle, name);
    if (next && !hook && command_may_run_shaders(name))
        device->instrumenter.unchecked_reason =
            "the device has a draw or dispatch that is newer than the layer";
    if (next && !hook && settings.finds_unwritten && command_may_write_memory(name)) {
        char reason[NAME_SIZE];
        snprintf(reason, sizeof(reason),
                 "all is taken for written, as the layer does not follow %s", name);
        written_excuse_all(&device->state.written, reason, true);
    }
    return hook && next ? hook : next;
}

PFN_vkVoidFunction hook_GetInstanceProcAddr(VkInstance handle, const char *name)
{
    struct instance *instance = handle ? instance_of(handle) : NULL;
    PFN_vkVoidFunction hook = find_hook(name);
    /* Layers above ask for vkCreateDevice without an instance. */
    if (!instance || hook == (PFN_vkVoidFunction)hook_GetInstanceProcAddr ||
        hook == (PFN_vkVoidFunction)hook_GetDeviceProcAddr)
        return hook;
    PFN_vkVoidFunction next = instance->get_proc_addr(handle, name);
    return hook && next ? hook : next;
}

/* The loader would obey a disabling variable whatever its value, so the layer judges SPVD_DISABLE
 * itself. It then only passes an instance's commands on. */
static PFN_vkVoidFunction GetDisabledInstanceProcAddr(VkInstance handle, const char *name)
{
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)GetDisabledInstanceProcAddr;
    if (strcmp(name, "vkCreateInstance") == 0 || strcmp(name, "vkDestroyInstance") == 0)
        return find_hook(name);
    struct instance *instance = handle ? instance_of(handle) : NULL;
    return instance ? instance->get_proc_addr(handle, name) : NULL;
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
        disabled ? GetDisabledInstanceProcAddr : hook_GetInstanceProcAddr;
    interface->pfnGetDeviceProcAddr = disabled ? NULL : hook_GetDeviceProcAddr;
    interface->pfnGetPhysicalDeviceProcAddr = GetPhysicalDeviceProcAddr;
    return VK_SUCCESS;
}
