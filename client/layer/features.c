/* Turns on the device features that instrumented code needs. */
#include "chain.h"
#include "device.h"
#include "extensions.h"

#include <spvd/spvd.h>

#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

struct request {
    struct spvd_arena *arena;
    VkDeviceCreateInfo *info;
    uint32_t api_version;
    struct extension_list extensions;
};

static uint32_t enabled_robustness(const VkDeviceCreateInfo *info)
{
    const VkPhysicalDeviceFeatures2 *all = chain_find(info->pNext, FEATURES(FEATURES_2));
    const VkPhysicalDeviceFeatures *core = all ? &all->features : info->pEnabledFeatures;
    const VkPhysicalDeviceVulkan13Features *v13 =
        chain_find(info->pNext, FEATURES(VULKAN_1_3_FEATURES));
    const VkPhysicalDeviceImageRobustnessFeatures *images =
        chain_find(info->pNext, FEATURES(IMAGE_ROBUSTNESS_FEATURES));
    const VkPhysicalDeviceRobustness2FeaturesEXT *second =
        chain_find(info->pNext, FEATURES(ROBUSTNESS_2_FEATURES_EXT));

    uint32_t robustness = 0;
    if (core && core->robustBufferAccess)
        robustness |= SPVD_ROBUST_UNIFORM_BUFFERS | SPVD_ROBUST_STORAGE_BUFFERS |
                      SPVD_ROBUST_UNIFORM_TEXEL_BUFFERS | SPVD_ROBUST_STORAGE_TEXEL_BUFFERS;
    if ((v13 && v13->robustImageAccess) || (images && images->robustImageAccess) ||
        (second && second->robustImageAccess2))
        robustness |= SPVD_ROBUST_IMAGES;
    return robustness;
}

static const char *unsupported_use(const VkDeviceCreateInfo *info)
{
    const VkDeviceGroupDeviceCreateInfo *group =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    if (group && group->physicalDeviceCount > 1)
        return "the device is a group of several";
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
        if (info->pQueueCreateInfos[i].flags & VK_DEVICE_QUEUE_CREATE_PROTECTED_BIT)
            return "the device has a protected queue";
    return hidden_extension_reason(info);
}

/* A writable struct of that type in the chain, which gains one if it has none. */
static void *chain_struct(struct request *request, VkStructureType type, size_t size)
{
    if (chain_find(request->info->pNext, type))
        return chain_edit(request->arena, &request->info->pNext, type, size);
    VkBaseInStructure *added = spvd_arena_zalloc(request->arena, 1, size);
    if (added) {
        *added = (VkBaseInStructure){ type, request->info->pNext };
        request->info->pNext = added;
    }
    return added;
}

static VkPhysicalDeviceFeatures *core_features(struct request *request)
{
    VkDeviceCreateInfo *info = request->info;
    if (chain_find(info->pNext, FEATURES(FEATURES_2))) {
        VkPhysicalDeviceFeatures2 *all = chain_struct(request, FEATURES(FEATURES_2), sizeof(*all));
        return all ? &all->features : NULL;
    }
    VkPhysicalDeviceFeatures *core = spvd_arena_zalloc(request->arena, 1, sizeof(*core));
    if (core && info->pEnabledFeatures)
        *core = *info->pEnabledFeatures;
    info->pEnabledFeatures = core;
    return core;
}

/* The struct for all of Vulkan 1.2 may not share a chain with those that it replaces. */
static bool enable_1_2_features(struct request *request, VkBool32 float16)
{
    if (chain_find(request->info->pNext, FEATURES(VULKAN_1_2_FEATURES))) {
        VkPhysicalDeviceVulkan12Features *v12 =
            chain_struct(request, FEATURES(VULKAN_1_2_FEATURES), sizeof(*v12));
        if (v12) {
            v12->bufferDeviceAddress = VK_TRUE;
            v12->shaderFloat16 |= float16;
        }
        return v12;
    }
    if (float16) {
        VkPhysicalDeviceShaderFloat16Int8Features *small =
            chain_struct(request, FEATURES(SHADER_FLOAT16_INT8_FEATURES), sizeof(*small));
        if (!small)
            return false;
        small->shaderFloat16 = VK_TRUE;
    }
    VkPhysicalDeviceBufferDeviceAddressFeatures *address =
        chain_struct(request, FEATURES(BUFFER_DEVICE_ADDRESS_FEATURES), sizeof(*address));
    if (address)
        address->bufferDeviceAddress = VK_TRUE;
    return address;
}

/* Whether the device has an extension, by its version or once it is enabled here. */
static bool provide(struct request *request, const char *extension, uint32_t core_since)
{
    return request->api_version >= core_since ||
           (extension_is_listed(&request->extensions, extension) &&
            add_device_extension(request->arena, request->info, extension));
}

const char *enable_features(struct device *device, VkPhysicalDevice physical, uint32_t api_version,
                            struct spvd_arena *arena, VkDeviceCreateInfo *info)
{
    static const char no_addresses[] = "the device lacks bufferDeviceAddress";
    static const char no_memory[] = "the layer ran out of memory";
    const char *reason = unsupported_use(info);
    if (reason)
        return reason;
    struct request request = { .arena = arena, .info = info, .api_version = api_version };
    if (!list_device_extensions(device->instance, physical, arena, &request.extensions))
        return no_memory;
    if (!device->instance->next.GetPhysicalDeviceFeatures2 ||
        !provide(&request, VK_KHR_DEVICE_GROUP_EXTENSION_NAME, VK_API_VERSION_1_1) ||
        !provide(&request, VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME, VK_API_VERSION_1_2))
        return no_addresses;
    provide(&request, VK_KHR_STORAGE_BUFFER_STORAGE_CLASS_EXTENSION_NAME, VK_API_VERSION_1_1);

    VkPhysicalDeviceShaderFloat16Int8Features small = {
        .sType = FEATURES(SHADER_FLOAT16_INT8_FEATURES),
    };
    VkPhysicalDeviceBufferDeviceAddressFeatures address = {
        .sType = FEATURES(BUFFER_DEVICE_ADDRESS_FEATURES),
    };
    if (provide(&request, VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME, VK_API_VERSION_1_2))
        address.pNext = &small;
    VkPhysicalDeviceFeatures2 has = { .sType = FEATURES(FEATURES_2), .pNext = &address };
    device->instance->next.GetPhysicalDeviceFeatures2(physical, &has);
    if (!address.bufferDeviceAddress)
        return no_addresses;

    device->robustness = enabled_robustness(info);
    if (!enable_1_2_features(&request, small.shaderFloat16))
        return no_memory;
    VkPhysicalDeviceFeatures *core = core_features(&request);
    if (!core)
        return no_memory;
    core->vertexPipelineStoresAndAtomics |= has.features.vertexPipelineStoresAndAtomics;
    core->fragmentStoresAndAtomics |= has.features.fragmentStoresAndAtomics;

    device->features = SPVD_FEATURE_BUFFER_DEVICE_ADDRESS;
    if (core->vertexPipelineStoresAndAtomics)
        device->features |= SPVD_FEATURE_VERTEX_PIPELINE_STORES_AND_ATOMICS;
    if (core->fragmentStoresAndAtomics)
        device->features |= SPVD_FEATURE_FRAGMENT_STORES_AND_ATOMICS;
    if (small.shaderFloat16)
        device->features |= SPVD_FEATURE_SHADER_FLOAT16;
    return NULL;
}
