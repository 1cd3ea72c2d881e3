#include "features.h"

#include "client/layer/vk/chain.h"
#include "client/layer/vk/extensions.h"
#include "client/run/settings.h"
#include "common/macros.h"
#include "descriptor_sizes.h"

#include <spvd/spvd.h>

#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

struct request {
    struct spvd_arena *arena;
    VkDeviceCreateInfo *info;
    uint32_t api_version;
    struct extension_list extensions;
};

/* The two extensions have features of one form, and a module may use the matrices of either. */
static bool matrices_are_robust(const VkDeviceCreateInfo *info)
{
    const VkPhysicalDeviceCooperativeMatrixFeaturesNV *both[] = {
        chain_find(info->pNext, TYPE_COOPERATIVE_MATRIX_FEATURES),
        chain_find(info->pNext, FEATURES(COOPERATIVE_MATRIX_FEATURES_NV)),
    };
    bool any = false, all = true;
    for (size_t i = 0; i < ARRAY_LEN(both); i++) {
        if (both[i] && both[i]->cooperativeMatrix) {
            any = true;
            all &= both[i]->cooperativeMatrixRobustBufferAccess != VK_FALSE;
        }
    }
    return any && all;
}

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

    uint32_t robustness = matrices_are_robust(info) ? SPVD_ROBUST_COOPERATIVE_MATRICES : 0;
    if (core && core->robustBufferAccess)
        robustness |= SPVD_ROBUST_UNIFORM_BUFFERS | SPVD_ROBUST_STORAGE_BUFFERS |
                      SPVD_ROBUST_UNIFORM_TEXEL_BUFFERS | SPVD_ROBUST_STORAGE_TEXEL_BUFFERS;
    if (core && core->robustBufferAccess && second && second->nullDescriptor)
        robustness |= SPVD_ROBUST_NULL_DESCRIPTORS;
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
    /* The first rules out the addresses that checks need. The others give shaders their inputs
     * behind the layer's back. */
    if (extension_is_enabled(info, VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME))
        return "the program enables VK_EXT_buffer_device_address";
    if (chain_has_feature(info->pNext, TYPE_PER_STAGE_SET_FEATURES) ||
        chain_has_feature(info->pNext, TYPE_INHERITANCE_FEATURES) ||
        chain_has_feature(info->pNext, TYPE_PUSH_BANK_FEATURES))
        return "the program enables NVIDIA's per-stage sets, push banks or inheritance";
    return NULL;
}

static VkPhysicalDeviceFeatures *core_features(struct request *request)
{
    VkDeviceCreateInfo *info = request->info;
    if (chain_find(info->pNext, FEATURES(FEATURES_2))) {
        VkPhysicalDeviceFeatures2 *all = chain_provide(request->arena, &request->info->pNext,
                                                       FEATURES(FEATURES_2), sizeof(*all));
        return all ? &all->features : NULL;
    }
    VkPhysicalDeviceFeatures *core = spvd_arena_zalloc(request->arena, 1, sizeof(*core));
    if (core && info->pEnabledFeatures)
        *core = *info->pEnabledFeatures;
    info->pEnabledFeatures = core;
    return core;
}

/* The struct for all of Vulkan 1.2 may not share a chain with those that it replaces, so each of
 * its features has two possible structs. */
struct feature {
    VkStructureType type;
    size_t size, offset;
};
#define FEATURE(type, features, name)                                                              \
    (struct feature)                                                                               \
    {                                                                                              \
        FEATURES(type), sizeof(features), offsetof(features, name)                                 \
    }
#define FEATURE_1_2(info, type, features, name)                                                    \
    (chain_find((info)->pNext, FEATURES(VULKAN_1_2_FEATURES))                                      \
         ? FEATURE(VULKAN_1_2_FEATURES, VkPhysicalDeviceVulkan12Features, name)                    \
         : FEATURE(type, VkPhysicalDevice##features##Features, name))
#define ADDRESS(info)                                                                              \
    FEATURE_1_2(info, BUFFER_DEVICE_ADDRESS_FEATURES, BufferDeviceAddress, bufferDeviceAddress)
#define FLOAT16(info)                                                                              \
    FEATURE_1_2(info, SHADER_FLOAT16_INT8_FEATURES, ShaderFloat16Int8, shaderFloat16)
#define MEMORY_MODEL(info, name)                                                                   \
    FEATURE_1_2(info, VULKAN_MEMORY_MODEL_FEATURES, VulkanMemoryModel, name)

static bool is_on(const VkDeviceCreateInfo *info, struct feature feature)
{
    const char *features = chain_find(info->pNext, feature.type);
    return features && *(const VkBool32 *)(features + feature.offset);
}

static bool switch_on(struct request *request, struct feature feature)
{
    char *features =
        chain_provide(request->arena, &request->info->pNext, feature.type, feature.size);
    if (features)
        *(VkBool32 *)(features + feature.offset) = VK_TRUE;
    return features;
}

/* Limits for one stage stand for all together, which errs on the safe side. */
static void read_descriptor_limits(struct gpu *gpu, const struct instance_commands *next,
                                   VkPhysicalDevice physical, const struct request *request)
{
    struct maintenance_7_properties totals = { .head.sType = TYPE_MAINTENANCE_7_PROPERTIES,
                                               .total_dynamic = UINT32_MAX };
    VkPhysicalDeviceDescriptorIndexingProperties indexing = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_PROPERTIES,
        .pNext = extension_is_enabled(request->info, "VK_KHR_maintenance7") ? &totals : NULL,
    };
    const bool has_indexing =
        request->api_version >= VK_API_VERSION_1_2 ||
        extension_is_listed(&request->extensions, VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME);
    read_properties(next, physical, has_indexing ? &indexing : indexing.pNext);
    const VkPhysicalDeviceLimits *limits = &gpu->limits;
    const struct descriptor_counts plain = {
        .storage_buffers = MIN(limits->maxPerStageDescriptorStorageBuffers,
                               limits->maxDescriptorSetStorageBuffers),
        .dynamic_storage_buffers = limits->maxDescriptorSetStorageBuffersDynamic,
        .dynamic_buffers = totals.total_dynamic,
        .resources = limits->maxPerStageResources,
    };
    uint32_t storage_buffers = MIN(indexing.maxPerStageDescriptorUpdateAfterBindStorageBuffers,
                                   indexing.maxDescriptorSetUpdateAfterBindStorageBuffers);
    gpu->descriptor_limits = plain;
    gpu->after_bind_limits = (struct descriptor_counts){
        MAX(plain.storage_buffers, storage_buffers),
        MAX(plain.dynamic_storage_buffers,
            indexing.maxDescriptorSetUpdateAfterBindStorageBuffersDynamic),
        MAX(plain.dynamic_buffers, totals.total_dynamic_after_bind),
        MAX(plain.resources, indexing.maxPerStageUpdateAfterBindResources),
    };
}

/* A program that asks for Vulkan 1.0 may use neither these operations nor SPIR-V 1.3. */
static void read_subgroup_operations(struct gpu *gpu, const struct instance_commands *next,
                                     VkPhysicalDevice physical, uint32_t api_version)
{
    if (api_version < VK_API_VERSION_1_1)
        return;
    VkPhysicalDeviceSubgroupProperties subgroups = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES,
    };
    read_properties(next, physical, &subgroups);
    const VkSubgroupFeatureFlags has = subgroups.supportedOperations;
    gpu->subgroup_stages = has & VK_SUBGROUP_FEATURE_BASIC_BIT ? subgroups.supportedStages : 0;
    gpu->subgroup_flags =
        (has & VK_SUBGROUP_FEATURE_BALLOT_BIT ? SPVD_REQUEST_SUBGROUP_BALLOTS : 0) |
        (has & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT ? SPVD_REQUEST_SUBGROUP_ARITHMETIC : 0);
}

static void read_launch_limits(struct gpu *gpu, const struct instance_commands *next,
                               VkPhysicalDevice physical, const VkDeviceCreateInfo *info)
{
    VkPhysicalDeviceMeshShaderPropertiesEXT meshes = { .sType =
                                                           FEATURES(MESH_SHADER_PROPERTIES_EXT) };
    VkPhysicalDeviceRayTracingPipelinePropertiesKHR rays = {
        .sType = FEATURES(RAY_TRACING_PIPELINE_PROPERTIES_KHR),
        .pNext = extension_is_enabled(info, VK_EXT_MESH_SHADER_EXTENSION_NAME) ? &meshes : NULL,
    };
    const bool has_rays = extension_is_enabled(info, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME);
    read_properties(next, physical, has_rays ? &rays : rays.pNext);
    struct draw_rules *rules = &gpu->rules;
    for (int i = 0; i < 3; i++) {
        rules->tasks.sides[i] = meshes.maxTaskWorkGroupCount[i];
        rules->meshes.sides[i] = meshes.maxMeshWorkGroupCount[i];
        rules->rays.sides[i] = (uint32_t)MIN((uint64_t)gpu->limits.maxComputeWorkGroupCount[i] *
                                                 gpu->limits.maxComputeWorkGroupSize[i],
                                             UINT32_MAX);
    }
    rules->tasks.total = meshes.maxTaskWorkGroupTotalCount;
    rules->meshes.total = meshes.maxMeshWorkGroupTotalCount;
    rules->rays.total = rays.maxRayDispatchInvocationCount;
}

/* Whether the device has an extension, by its version or once it is enabled here. */
static bool provide(struct request *request, const char *extension, uint32_t core_since)
{
    return request->api_version >= core_since ||
           (extension_is_listed(&request->extensions, extension) &&
            add_device_extension(request->arena, request->info, extension));
}

/* False if memory ran out. Vulkan 1.2 has the feature wherever it lists the extension. */
static bool prepare_draws(struct gpu *gpu, struct request *request,
                          const VkPhysicalDeviceFeatures *core)
{
    const VkDeviceCreateInfo *info = request->info;
    struct draw_rules *rules = &gpu->rules;
    rules->allows_first_instance = core->drawIndirectFirstInstance;
    rules->allows_any_depth =
        extension_is_enabled(info, VK_EXT_DEPTH_RANGE_UNRESTRICTED_EXTENSION_NAME);
    rules->has_loose_structures =
        extension_is_enabled(info, "VK_NV_cluster_acceleration_structure");
    rules->has_robust_vertices = core->robustBufferAccess;
    rules->has_robust_indices =
        is_on(info, FEATURE(ROBUSTNESS_2_FEATURES_EXT, VkPhysicalDeviceRobustness2FeaturesEXT,
                            robustBufferAccess2));
    rules->can_count_draws =
        settings.checks_draws &&
        provide(request, VK_KHR_DRAW_INDIRECT_COUNT_EXTENSION_NAME, UINT32_MAX);
    return !rules->can_count_draws || !chain_find(info->pNext, FEATURES(VULKAN_1_2_FEATURES)) ||
           switch_on(request, FEATURE(VULKAN_1_2_FEATURES, VkPhysicalDeviceVulkan12Features,
                                      drawIndirectCount));
}

const char *enable_features(struct gpu *gpu, const struct instance_commands *next,
                            VkPhysicalDevice physical, uint32_t api_version,
                            struct spvd_arena *arena, VkDeviceCreateInfo *info)
{
    static const char no_addresses[] = "the device lacks bufferDeviceAddress";
    static const char no_memory[] = "the layer ran out of memory";
    const char *reason = unsupported_use(info);
    if (reason)
        return reason;
    struct request request = { .arena = arena, .info = info, .api_version = api_version };
    if (!list_device_extensions(next, physical, arena, &request.extensions))
        return no_memory;
    if (!next->GetPhysicalDeviceFeatures2 ||
        !provide(&request, VK_KHR_DEVICE_GROUP_EXTENSION_NAME, VK_API_VERSION_1_1) ||
        !provide(&request, VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME, VK_API_VERSION_1_2))
        return no_addresses;
    provide(&request, VK_KHR_STORAGE_BUFFER_STORAGE_CLASS_EXTENSION_NAME, VK_API_VERSION_1_1);

    bool has_addresses = is_on(info, ADDRESS(info));
    bool has_model = is_on(info, MEMORY_MODEL(info, vulkanMemoryModel));
    VkPhysicalDeviceVulkanMemoryModelFeatures model = { .sType = FEATURES(
                                                            VULKAN_MEMORY_MODEL_FEATURES) };
    VkPhysicalDeviceShaderFloat16Int8Features small = {
        .sType = FEATURES(SHADER_FLOAT16_INT8_FEATURES),
        .pNext = has_model ? &model : NULL,
    };
    VkPhysicalDeviceBufferDeviceAddressFeatures address = {
        .sType = FEATURES(BUFFER_DEVICE_ADDRESS_FEATURES),
        .pNext = provide(&request, VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME, VK_API_VERSION_1_2)
                     ? &small
                     : small.pNext,
    };
    VkPhysicalDeviceFeatures2 has = { .sType = FEATURES(FEATURES_2), .pNext = &address };
    next->GetPhysicalDeviceFeatures2(physical, &has);
    if (!address.bufferDeviceAddress)
        return no_addresses;
    /* Records are written with atomics of device scope, whatever a module's own memory model. */
    if (has_model && !model.vulkanMemoryModelDeviceScope)
        return "the device lacks vulkanMemoryModelDeviceScope";

    read_descriptor_limits(gpu, next, physical, &request);
    read_subgroup_operations(gpu, next, physical, api_version);
    read_launch_limits(gpu, next, physical, info);
    gpu->has_data_graphs = extension_is_enabled(info, "VK_ARM_data_graph");
    gpu->robustness = enabled_robustness(info);
    gpu->has_wide_format_features =
        api_version >= VK_API_VERSION_1_3 ||
        extension_is_listed(&request.extensions, VK_KHR_FORMAT_FEATURE_FLAGS_2_EXTENSION_NAME);
    read_descriptor_sizes(gpu, next, physical, info);
    if (!switch_on(&request, ADDRESS(info)) ||
        (small.shaderFloat16 && !switch_on(&request, FLOAT16(info))) ||
        (has_model && !switch_on(&request, MEMORY_MODEL(info, vulkanMemoryModelDeviceScope))))
        return no_memory;
    VkPhysicalDeviceFeatures *core = core_features(&request);
    if (!core || !prepare_draws(gpu, &request, core))
        return no_memory;
    core->vertexPipelineStoresAndAtomics |= has.features.vertexPipelineStoresAndAtomics;
    core->fragmentStoresAndAtomics |= has.features.fragmentStoresAndAtomics;

    gpu->lends_addresses = !has_addresses;
    gpu->features = SPVD_FEATURE_BUFFER_DEVICE_ADDRESS;
    if (core->vertexPipelineStoresAndAtomics)
        gpu->features |= SPVD_FEATURE_VERTEX_PIPELINE_STORES_AND_ATOMICS;
    if (core->fragmentStoresAndAtomics)
        gpu->features |= SPVD_FEATURE_FRAGMENT_STORES_AND_ATOMICS;
    if (small.shaderFloat16)
        gpu->features |= SPVD_FEATURE_SHADER_FLOAT16;
    return NULL;
}
