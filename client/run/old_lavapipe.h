/* lavapipe before Mesa 25 ends loops by itself, which the checks that search memory cannot bear. */
#ifndef SPVD_RUN_OLD_LAVAPIPE_H
#define SPVD_RUN_OLD_LAVAPIPE_H

#include <stdbool.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#define OLD_LAVAPIPE_LIMIT                                                                         \
    "on lavapipe before Mesa 25, `race` and `hazard` see no access of a shader, nor `uninit` one " \
    "to a buffer or an image; use a newer Mesa, or a GPU"

static inline bool is_old_lavapipe(const VkPhysicalDeviceProperties *properties)
{
    return properties->vendorID == VK_VENDOR_ID_MESA &&
           strncmp(properties->deviceName, "llvmpipe", strlen("llvmpipe")) == 0 &&
           VK_API_VERSION_MAJOR(properties->driverVersion) < 25;
}

#endif
