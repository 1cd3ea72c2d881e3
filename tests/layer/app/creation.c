/* What the layer adds has to be valid on the device, and for the objects, that the program makes.
 */
#include <spvd/sites.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app.h"

#define COMPUTE VK_SHADER_STAGE_COMPUTE_BIT
#define COMBINED VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

static bool asked_for(const struct gpu *gpu, const char *word)
{
    for (char **argument = gpu->arguments; *argument; argument++)
        if (strcmp(*argument, word) == 0)
            return true;
    return false;
}

static void usual(struct gpu *gpu)
{
    struct probe probe = probe_usual(gpu);
    look_twice(&probe);
}

static void no_device_scope(struct gpu *gpu, VkDeviceCreateInfo *info)
{
    (void)gpu;
    VkPhysicalDeviceVulkan12Features *v12 = find_features(info, FEATURES(VULKAN_1_2_FEATURES));
    v12->vulkanMemoryModelDeviceScope = false;
}

static void memory_model_alone(struct gpu *gpu, VkDeviceCreateInfo *info)
{
    static VkPhysicalDeviceVulkanMemoryModelFeatures model = {
        .sType = FEATURES(VULKAN_MEMORY_MODEL_FEATURES),
        .vulkanMemoryModel = true,
    };
    (void)gpu;
    model.pNext = (void *)info->pNext;
    info->pNext = &model;
}

static void no_addresses(struct gpu *gpu, VkDeviceCreateInfo *info)
{
    VkPhysicalDeviceVulkan12Features *v12 = find_features(info, FEATURES(VULKAN_1_2_FEATURES));
    v12->bufferDeviceAddress = v12->bufferDeviceAddressCaptureReplay =
        v12->bufferDeviceAddressMultiDevice = false;
    gpu->needs.features = FEATURES_FEWEST;
}

static void bind_plain_memory(struct gpu *gpu, const VkBufferCreateInfo *info)
{
    VkBuffer buffer;
    VkMemoryRequirements real;
    VkMemoryRequirements2 foretold = { TYPE(MEMORY_REQUIREMENTS_2) };
    vkGetDeviceBufferMemoryRequirements(
        gpu->device,
        &(VkDeviceBufferMemoryRequirements){ TYPE(DEVICE_BUFFER_MEMORY_REQUIREMENTS),
                                             .pCreateInfo = info },
        &foretold);
    CHECK(vkCreateBuffer(gpu->device, info, NULL, &buffer));
    vkGetBufferMemoryRequirements(gpu->device, buffer, &real);
    if (real.size != foretold.memoryRequirements.size ||
        real.memoryTypeBits != foretold.memoryRequirements.memoryTypeBits)
        test_fail("the buffer needs other memory than was foretold");
    CHECK(vkBindBufferMemory(gpu->device, buffer, allocate(gpu, real, 0, false), 0));
    OWN(gpu, BUFFER, buffer);
}

/* Without the feature, the flag asks nothing of a buffer's memory. */
static void address_usage(struct gpu *gpu)
{
    VkBufferCreateInfo info = { TYPE(BUFFER_CREATE_INFO), .size = 64,
                                .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT };
    bind_plain_memory(gpu, &info);
    info.usage |= VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
    bind_plain_memory(gpu, &info);
#ifdef VK_KHR_maintenance9
    const VkBufferUsageFlags2CreateInfo wide = { TYPE(BUFFER_USAGE_FLAGS_2_CREATE_INFO),
                                                 .usage = info.usage };
    bind_plain_memory(gpu, &(VkBufferCreateInfo){ TYPE(BUFFER_CREATE_INFO), &wide, .size = 64 });
#endif
    usual(gpu);
}

/* A layout with every push constant, and as many descriptors of one kind as the device allows. */
static void at_limit(struct gpu *gpu)
{
    VkPhysicalDeviceVulkan12Properties v12 = { TYPE(PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES) };
    vkGetPhysicalDeviceProperties2(
        gpu->physical,
        &(VkPhysicalDeviceProperties2){ TYPE(PHYSICAL_DEVICE_PROPERTIES_2), .pNext = &v12 });
    const VkPhysicalDeviceLimits *limits = &gpu->limits;
    struct set_shape shape = { STORAGE,
                               MIN(limits->maxPerStageDescriptorStorageBuffers,
                                   limits->maxDescriptorSetStorageBuffers),
                               .stages = COMPUTE };
    if (asked_for(gpu, "after-bind")) {
        shape.count = MIN(v12.maxPerStageDescriptorUpdateAfterBindStorageBuffers,
                          v12.maxDescriptorSetUpdateAfterBindStorageBuffers);
        shape.binding_flags = VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT;
    } else if (asked_for(gpu, "dynamic")) {
        shape.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
        shape.count = limits->maxDescriptorSetStorageBuffersDynamic;
    }
    VkDescriptorSetLayout set = make_set_layout(gpu, &shape);
    const VkComputePipelineCreateInfo info = {
        TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .stage = make_stage(gpu, COMPUTE, "layer-hello.comp"),
        .layout = make_layout(gpu, 1, &set, 1,
                              &(VkPushConstantRange){ COMPUTE, 0, limits->maxPushConstantsSize }),
    };
    probe_create_pipeline(&(struct probe){ .gpu = gpu }, &info);
}

static void without_push_constants(struct gpu *gpu)
{
    const VkComputePipelineCreateInfo info = {
        TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .stage = make_stage(gpu, COMPUTE, "layer-hello.comp"),
        .layout = make_layout(gpu, 0, NULL, 0, NULL),
    };
    probe_create_pipeline(&(struct probe){ .gpu = gpu }, &info);
    usual(gpu);
}

static VkImage create_image(struct gpu *gpu, VkFormat format, VkImageCreateFlags flags)
{
    const VkImageCreateInfo info = {
        TYPE(IMAGE_CREATE_INFO),
        .flags = flags,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = format,
        .extent = { 2, 2, 1 },
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    VkImage image;
    CHECK(vkCreateImage(gpu->device, &info, NULL, &image));
    OWN(gpu, IMAGE, image);
    return image;
}

static void look_at_view(struct gpu *gpu, const char *variant, VkImageView view)
{
    struct probe probe = probe_make(gpu, variant, SHAPE(COMBINED, 1));
    write_image(gpu, probe.set, 0, COMBINED, view, make_sampler(gpu));
    probe_bind(&probe);
    look(&probe, 0, 0);
}

/* The variant of the shader is the argument. */
static void plain_view(struct gpu *gpu)
{
    const VkImageCreateFlags alias_single_layer = 0x400000;
    VkImage image =
        create_image(gpu, VK_FORMAT_R32_UINT, gpu->needs.extensions[0] ? alias_single_layer : 0);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, image, &needs);
    CHECK(vkBindImageMemory(gpu->device, image, allocate(gpu, needs, 0, false), 0));
    look_at_view(gpu, gpu->arguments[0], fill_and_view(gpu, image, VK_FORMAT_R32_UINT, 42));
}

/* Frees the memory of the plane that the argument names, if it names one. */
static void disjoint(struct gpu *gpu)
{
    const VkFormat format = VK_FORMAT_G8_B8R8_2PLANE_420_UNORM;
    VkFormatProperties can;
    vkGetPhysicalDeviceFormatProperties(gpu->physical, format, &can);
    if (!(can.optimalTilingFeatures & VK_FORMAT_FEATURE_DISJOINT_BIT))
        test_skip("the driver lacks disjoint images");
    VkImage image = create_image(gpu, format,
                                 VK_IMAGE_CREATE_DISJOINT_BIT | VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT);
    VkBindImagePlaneMemoryInfo planes[2];
    VkBindImageMemoryInfo binds[2];
    for (uint32_t i = 0; i < 2; i++) {
        planes[i] = (VkBindImagePlaneMemoryInfo){ TYPE(BIND_IMAGE_PLANE_MEMORY_INFO),
                                                  .planeAspect = VK_IMAGE_ASPECT_PLANE_0_BIT << i };
        const VkImagePlaneMemoryRequirementsInfo plane = {
            TYPE(IMAGE_PLANE_MEMORY_REQUIREMENTS_INFO), .planeAspect = planes[i].planeAspect
        };
        VkMemoryRequirements2 needs = { TYPE(MEMORY_REQUIREMENTS_2) };
        vkGetImageMemoryRequirements2(gpu->device,
                                      &(VkImageMemoryRequirementsInfo2){
                                          TYPE(IMAGE_MEMORY_REQUIREMENTS_INFO_2), &plane, image },
                                      &needs);
        binds[i] =
            (VkBindImageMemoryInfo){ TYPE(BIND_IMAGE_MEMORY_INFO), &planes[i], image,
                                     .memory = allocate(gpu, needs.memoryRequirements, 0, false) };
    }
    CHECK(vkBindImageMemory2(gpu->device, 2, binds));
    const VkImageViewCreateInfo info = {
        TYPE(IMAGE_VIEW_CREATE_INFO),
        .image = image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = VK_FORMAT_R8_UNORM,
        .subresourceRange = { VK_IMAGE_ASPECT_PLANE_0_BIT, 0, 1, 0, 1 },
    };
    VkImageView view;
    CHECK(vkCreateImageView(gpu->device, &info, NULL, &view));
    OWN(gpu, IMAGE_VIEW, view);
    struct probe probe = probe_make(gpu, ".size", SHAPE(COMBINED, 1));
    write_image(gpu, probe.set, 0, COMBINED, view, make_sampler(gpu));
    if (gpu->arguments[0])
        DESTROY(gpu, binds[asked_for(gpu, "second")].memory);
    probe_bind(&probe);
    look(&probe, 0, 0);
}

/* The spy layer keeps these from the driver. */
static void from_the_future(struct gpu *gpu)
{
    const VkBaseInStructure unknown = { .sType = (VkStructureType)1999999000 };
    const VkBufferViewCreateInfo view_info = {
        TYPE(BUFFER_VIEW_CREATE_INFO),
        .buffer = make_buffer(gpu, 4, 0, VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT).handle,
        .format = (VkFormat)1999999000,
        .range = VK_WHOLE_SIZE,
    };
    VkBufferView view;
    CHECK(vkCreateBufferView(gpu->device, &view_info, NULL, &view));
    OWN(gpu, BUFFER_VIEW, view);
    make_set_layout(gpu,
                    SHAPE((VkDescriptorType)1999999000, 1, .flags = 0x10000, .chain = &unknown));

    struct probe probe = probe_layout(gpu, COMPUTE, PROBE_SHAPE);
    VkComputePipelineCreateInfo info = probe_pipeline_info(&probe, "");
    info.stage.stage = (VkShaderStageFlagBits)0x40000000;
    probe_create_pipeline(&probe, &info);
    info = probe_pipeline_info(&probe, "");
    info.pNext = info.stage.pNext = &unknown;
    probe_create_pipeline(&probe, &info);
    probe_fill(&probe);
    probe_bind(&probe);
    look_twice(&probe);

    VkDescriptorSet huge = make_set(gpu, probe.set_layout, PROBE_SHAPE);
    write_buffer(gpu, huge, STORAGE, 0, view_info.buffer, UINT64_C(1) << 32);
}

#ifdef VK_KHR_maintenance9
static void no_queues(struct gpu *gpu)
{
    if (!has_extension(gpu, VK_KHR_MAINTENANCE_9_EXTENSION_NAME))
        test_skip("the driver lacks " VK_KHR_MAINTENANCE_9_EXTENSION_NAME);
    const VkDeviceCreateInfo device = {
        TYPE(DEVICE_CREATE_INFO),
        &(VkPhysicalDeviceMaintenance9FeaturesKHR){ .sType = FEATURES(MAINTENANCE_9_FEATURES_KHR),
                                                    .maintenance9 = true },
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = &(const char *){ VK_KHR_MAINTENANCE_9_EXTENSION_NAME },
        .pEnabledFeatures =
            &(VkPhysicalDeviceFeatures){ .shaderStorageBufferArrayDynamicIndexing = true },
    };
    struct gpu compiler = { .instance = gpu->instance };
    CHECK(vkCreateDevice(gpu->physical, &device, NULL, &compiler.device));
    const VkDescriptorSetLayout sets[] = { make_set_layout(&compiler, SHAPE(STORAGE, 1)),
                                           make_set_layout(&compiler, PROBE_SHAPE) };
    for (uint32_t full = 0; full < 2; full++) {
        const VkPushConstantRange range = { COMPUTE, 0,
                                            full ? gpu->limits.maxPushConstantsSize
                                                 : PROBE_PUSH_SIZE };
        struct probe probe = { &compiler, .layout = make_layout(&compiler, 2, sets, 1, &range) };
        VkComputePipelineCreateInfo info = probe_pipeline_info(&probe, "");
        probe_create_pipeline(&probe, &info);
    }
    for (; compiler.owned_count > 0; compiler.owned_count--)
        destroy(&compiler, compiler.owned[compiler.owned_count - 1].handle);
    vkDestroyDevice(compiler.device, NULL);
}

static void matrix_robustness(VkDeviceCreateInfo *info, bool robust)
{
    VkPhysicalDeviceCooperativeMatrixFeaturesKHR *matrices =
        find_features(info, FEATURES(COOPERATIVE_MATRIX_FEATURES_KHR));
    if (robust && !matrices->cooperativeMatrixRobustBufferAccess)
        test_skip("the driver lacks cooperativeMatrixRobustBufferAccess");
    matrices->cooperativeMatrixRobustBufferAccess = robust;
}

static void robust_matrices(struct gpu *gpu, VkDeviceCreateInfo *info)
{
    (void)gpu;
    matrix_robustness(info, true);
}

static void plain_matrices(struct gpu *gpu, VkDeviceCreateInfo *info)
{
    (void)gpu;
    matrix_robustness(info, false);
}

/* One stage as the device has it, and one with storage buffers that are not robust. */
static void two_robustnesses(struct gpu *gpu)
{
    struct probe probe = probe_make(gpu, "", PROBE_SHAPE);
    VkComputePipelineCreateInfo info = probe_pipeline_info(&probe, "");
    info.stage.pNext =
        &(VkPipelineRobustnessCreateInfo){ TYPE(PIPELINE_ROBUSTNESS_CREATE_INFO),
                                           .storageBuffers =
                                               VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED };
    probe_create_pipeline(&probe, &info);
}

/* Prints the result, and which shaders were made. */
static void create_objects(struct gpu *gpu, uint32_t count, const VkShaderCreateInfoEXT *infos)
{
    VkShaderEXT shaders[3];
    VkResult result = CALL(gpu, vkCreateShadersEXT, gpu->device, count, infos, NULL, shaders);
    printf("batch %s", result == VK_INCOMPATIBLE_SHADER_BINARY_EXT ? "incompatible"
                       : result                                    ? "failed"
                                                                   : "fine");
    for (uint32_t i = 0; i < count; i++) {
        printf(" %s", shaders[i] ? "made" : "null");
        OWN(gpu, SHADER_EXT, shaders[i]);
    }
    printf("\n");
}

static void batch(struct gpu *gpu)
{
    VkShaderCreateInfoEXT source = { TYPE(SHADER_CREATE_INFO_EXT), .stage = COMPUTE,
                                     .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT, .pName = "main" };
    source.pCode = test_read_shader("layer-hello.comp", &source.codeSize);
    VkShaderEXT shader;
    CHECK(CALL(gpu, vkCreateShadersEXT, gpu->device, 1, &source, NULL, &shader));
    OWN(gpu, SHADER_EXT, shader);
    VkShaderCreateInfoEXT saved = source;
    saved.codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
    CHECK(CALL(gpu, vkGetShaderBinaryDataEXT, gpu->device, shader, &saved.codeSize, NULL));
    char *binary = test_alloc(saved.codeSize, 1), *zeros = test_alloc(saved.codeSize, 1);
    CHECK(CALL(gpu, vkGetShaderBinaryDataEXT, gpu->device, shader, &saved.codeSize, binary));
    VkShaderCreateInfoEXT foreign = saved;
    saved.pCode = binary;
    foreign.pCode = zeros;
    if (asked_for(gpu, "older")) {
        const size_t table_offset = 32;
        ((struct spvd_site_table *)(binary + table_offset))->shader_layout_revision = 0;
    }
    create_objects(gpu, 2, (VkShaderCreateInfoEXT[]){ source, saved });
    create_objects(gpu, 3, (VkShaderCreateInfoEXT[]){ source, foreign, source });
    create_objects(gpu, 2, (VkShaderCreateInfoEXT[]){ foreign, source });
    free((void *)source.pCode);
    free(binary);
    free(zeros);
}
#else
#define no_queues NULL
#define robust_matrices NULL
#define plain_matrices NULL
#define two_robustnesses NULL
#define batch NULL
#endif

#define MATRICES                                                                                   \
    .needs.features = FEATURES_ROBUST,                                                             \
    .needs.extensions = { "VK_KHR_cooperative_matrix", "VK_EXT_pipeline_robustness" }

const struct scenario creation_scenarios[] = {
    { "no-device-scope", usual, VULKAN_1(3), .needs.adjust = no_device_scope },
    { "memory-model-alone", usual, VULKAN_1(1), .needs.features = FEATURES_FEWEST,
      .needs.extensions = { "VK_KHR_vulkan_memory_model" }, .needs.adjust = memory_model_alone },
    { "address-usage", address_usage, VULKAN_1(3), .needs.extensions = { "VK_KHR_maintenance5" },
      .needs.adjust = no_addresses },
    { "at-limit", at_limit, VULKAN_1(3), .needs.features = FEATURES_INDEXING },
    { "data-graphs", without_push_constants, VULKAN_1(3),
      .needs.extensions = { "VK_ARM_data_graph" } },
    { "plain-view", plain_view, VULKAN_1(3) },
    { "aliased-view", plain_view, VULKAN_1(3), .needs.extensions = { "VK_KHR_maintenance11" } },
    { "disjoint", disjoint, VULKAN_1(3) },
    { "from-the-future", from_the_future, VULKAN_1(3) },
    { "no-queues", no_queues, VULKAN_1(3) },
    { "robust-matrices", two_robustnesses, VULKAN_1(3), MATRICES, .needs.adjust = robust_matrices },
    { "plain-matrices", two_robustnesses, VULKAN_1(3), MATRICES, .needs.adjust = plain_matrices },
    { "batch", batch, VULKAN_1(3), .needs.extensions = { "VK_EXT_shader_object" } },
    { 0 },
};
