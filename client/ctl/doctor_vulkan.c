/* The loader is opened at run time, so that spvctl works on a machine without one. */
#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#include "client/ctl/doctor_checks.h"
#include "client/ctl/run_environment.h"
#include "client/run/old_lavapipe.h"

#define LAYER_NAME "VK_LAYER_SPVD_instrument"
#define MAX_LAYERS 256
#define MAX_DEVICES 16
#define FUNCTION(vulkan, name) ((PFN_##name)(vulkan)->find((vulkan)->instance, #name))

struct vulkan {
    PFN_vkGetInstanceProcAddr find;
    VkInstance instance;
};

static void check_layer(struct doctor *doctor, const struct vulkan *vulkan)
{
    uint32_t count = MAX_LAYERS;
    VkLayerProperties *layers = calloc(count, sizeof(*layers));
    bool found = false;
    if (layers && FUNCTION(vulkan, vkEnumerateInstanceLayerProperties)(&count, layers) >= 0)
        for (uint32_t i = 0; i < count; i++)
            found |= strcmp(layers[i].layerName, LAYER_NAME) == 0;
    free(layers);
    if (found)
        doctor_say(doctor, FINDING_OK, "the Vulkan loader finds the layer");
    else
        doctor_say(doctor, FINDING_PROBLEM,
                   "the Vulkan loader does not find the layer; VK_LOADER_DEBUG=layer says why");
}

/* Returns whether it can be checked at all. */
static bool check_device(struct doctor *doctor, const struct vulkan *vulkan,
                         VkPhysicalDevice device)
{
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceBufferDeviceAddressFeatures address = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
    };
    VkPhysicalDeviceFeatures2 has = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                      .pNext = &address };
    FUNCTION(vulkan, vkGetPhysicalDeviceProperties)(device, &properties);
    FUNCTION(vulkan, vkGetPhysicalDeviceFeatures2)(device, &has);
    if (!address.bufferDeviceAddress)
        doctor_say(doctor, FINDING_HINT, "%s lacks bufferDeviceAddress: nothing on it is checked",
                   properties.deviceName);
    else if (!has.features.vertexPipelineStoresAndAtomics || !has.features.fragmentStoresAndAtomics)
        doctor_say(doctor, FINDING_HINT,
                   "%s lacks stores in some graphics stages, whose shaders go unchecked",
                   properties.deviceName);
    else if (is_old_lavapipe(&properties))
        doctor_say(doctor, FINDING_HINT,
                   "%s has what the default checks need, but " OLD_LAVAPIPE_LIMIT,
                   properties.deviceName);
    else
        doctor_say(doctor, FINDING_OK, "%s has what the checks need", properties.deviceName);
    return address.bufferDeviceAddress;
}

static void check_devices(struct doctor *doctor, struct vulkan *vulkan)
{
    const VkApplicationInfo application = { .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                            .apiVersion = VK_API_VERSION_1_2 };
    const VkInstanceCreateInfo info = { .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                        .pApplicationInfo = &application };
    VkInstance instance;
    const VkResult result = FUNCTION(vulkan, vkCreateInstance)(&info, NULL, &instance);
    if (result != VK_SUCCESS) {
        doctor_say(doctor, FINDING_PROBLEM, "Vulkan does not start (error %d); is there a driver?",
                   result);
        return;
    }
    vulkan->instance = instance;
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    bool usable = false;
    if (FUNCTION(vulkan, vkEnumeratePhysicalDevices)(instance, &count, devices) >= 0)
        for (uint32_t i = 0; i < count; i++)
            usable |= check_device(doctor, vulkan, devices[i]);
    if (!usable)
        doctor_say(doctor, FINDING_PROBLEM, "there is no Vulkan device that can be checked");
    FUNCTION(vulkan, vkDestroyInstance)(instance, NULL);
}

void doctor_check_vulkan(struct doctor *doctor)
{
    if (ctl_run_environment() != EXIT_SUCCESS)
        doctor_say(doctor, FINDING_PROBLEM, "spvctl run refuses one of the SPVD_* variables");
    /* Never closed: drivers are not all safe to unload. */
    void *loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
    void *symbol = loader ? dlsym(loader, "vkGetInstanceProcAddr") : NULL;
    if (!symbol) {
        doctor_say(doctor, FINDING_PROBLEM, "there is no Vulkan loader: %s", dlerror());
        return;
    }
    struct vulkan vulkan = { 0 };
    memcpy(&vulkan.find, &symbol, sizeof(symbol));
    check_layer(doctor, &vulkan);
    /* The layer would print its summary. */
    setenv("SPVD_DISABLE", "1", 1);
    check_devices(doctor, &vulkan);
}
