/* What the layer adds has to be valid on the device, and for the objects, that the program makes.
 */
#include <spvd/sites.h>
#include <stdio.h>
#include <stdlib.h>

#include "app.h"

#define COMPUTE VK_SHADER_STAGE_COMPUTE_BIT
#define COMBINED VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

static void usual(struct app *app)
{
    struct probe probe = probe_usual(app);
    look_twice(&probe);
}

static void no_device_scope(struct app *app, VkDeviceCreateInfo *info)
{
    (void)app;
    VkPhysicalDeviceVulkan12Features *v12 = find_features(info, FEATURES(VULKAN_1_2_FEATURES));
    v12->vulkanMemoryModelDeviceScope = false;
}

static void memory_model_alone(struct app *app, VkDeviceCreateInfo *info)
{
    static VkPhysicalDeviceVulkanMemoryModelFeatures model = {
        .sType = FEATURES(VULKAN_MEMORY_MODEL_FEATURES),
        .vulkanMemoryModel = true,
    };
    (void)app;
    model.pNext = (void *)info->pNext;
    info->pNext = &model;
}

static void no_addresses(struct app *app, VkDeviceCreateInfo *info)
{
    VkPhysicalDeviceVulkan12Features *v12 = find_features(info, FEATURES(VULKAN_1_2_FEATURES));
    v12->bufferDeviceAddress = v12->bufferDeviceAddressCaptureReplay =
        v12->bufferDeviceAddressMultiDevice = false;
    app->needs.features = FEATURES_FEWEST;
}

static void bind_plain_memory(struct app *app, const VkBufferCreateInfo *info)
{
    VkBuffer buffer;
    VkMemoryRequirements real;
    VkMemoryRequirements2 foretold = { VK_TYPE(MEMORY_REQUIREMENTS_2) };
    vkGetDeviceBufferMemoryRequirements(
        app->gpu.device,
        &(VkDeviceBufferMemoryRequirements){ VK_TYPE(DEVICE_BUFFER_MEMORY_REQUIREMENTS),
                                             .pCreateInfo = info },
        &foretold);
    VK_CHECK(vkCreateBuffer(app->gpu.device, info, NULL, &buffer));
    vkGetBufferMemoryRequirements(app->gpu.device, buffer, &real);
    if (real.size != foretold.memoryRequirements.size ||
        real.memoryTypeBits != foretold.memoryRequirements.memoryTypeBits)
        test_fail("the buffer needs other memory than was foretold");
    VK_CHECK(vkBindBufferMemory(app->gpu.device, buffer, gpu_allocate(&app->gpu, real, 0), 0));
    GPU_OWN(&app->gpu, Buffer, buffer);
}

/* Without the feature, the flag asks nothing of a buffer's memory. */
static void address_usage(struct app *app)
{
    VkBufferCreateInfo info = { VK_TYPE(BUFFER_CREATE_INFO), .size = 64,
                                .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT };
    bind_plain_memory(app, &info);
    info.usage |= VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
    bind_plain_memory(app, &info);
#ifdef VK_KHR_maintenance9
    const VkBufferUsageFlags2CreateInfo wide = { VK_TYPE(BUFFER_USAGE_FLAGS_2_CREATE_INFO),
                                                 .usage = info.usage };
    bind_plain_memory(app, &(VkBufferCreateInfo){ VK_TYPE(BUFFER_CREATE_INFO), &wide, .size = 64 });
#endif
    usual(app);
}

/* A layout with every push constant, and as many descriptors of one kind as the device allows. */
static void at_limit(struct app *app)
{
    VkPhysicalDeviceVulkan12Properties v12 = { VK_TYPE(PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES) };
    gpu_read_properties(&app->gpu, &v12);
    const VkPhysicalDeviceLimits *limits = &app->gpu.limits;
    struct set_shape shape = { STORAGE,
                               MIN(limits->maxPerStageDescriptorStorageBuffers,
                                   limits->maxDescriptorSetStorageBuffers),
                               .stages = COMPUTE };
    if (asked_for(app, "after-bind")) {
        shape.count = MIN(v12.maxPerStageDescriptorUpdateAfterBindStorageBuffers,
                          v12.maxDescriptorSetUpdateAfterBindStorageBuffers);
        shape.binding_flags = VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT;
    } else if (asked_for(app, "dynamic")) {
        shape.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
        shape.count = limits->maxDescriptorSetStorageBuffersDynamic;
    }
    VkDescriptorSetLayout set = make_set_layout(app, &shape);
    const VkComputePipelineCreateInfo info = {
        VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .stage = gpu_read_stage(&app->gpu, COMPUTE, "layer-hello.comp"),
        .layout =
            gpu_pipeline_layout(&app->gpu, 1, &set, 1,
                                &(VkPushConstantRange){ COMPUTE, 0, limits->maxPushConstantsSize }),
    };
    probe_create_pipeline(&(struct probe){ .app = app }, &info);
}

static void without_push_constants(struct app *app)
{
    const VkComputePipelineCreateInfo info = {
        VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .stage = gpu_read_stage(&app->gpu, COMPUTE, "layer-hello.comp"),
        .layout = gpu_pipeline_layout(&app->gpu, 0, NULL, 0, NULL),
    };
    probe_create_pipeline(&(struct probe){ .app = app }, &info);
    usual(app);
}

static VkImageCreateInfo image_info(VkFormat format, VkImageCreateFlags flags)
{
    VkImageCreateInfo info = gpu_image_info(
        format, (VkExtent2D){ 2, 2 }, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    info.flags = flags;
    return info;
}

static void look_at_view(struct app *app, const char *variant, VkImageView view)
{
    struct probe probe = probe_make(app, variant, SHAPE(COMBINED, 1));
    write_image(app, probe.set, 0, COMBINED, view, make_sampler(app));
    probe_bind(&probe);
    look(&probe, 0, 0);
}

/* The variant of the shader is the argument. */
static void plain_view(struct app *app)
{
    const VkImageCreateFlags alias_single_layer = 0x400000;
    const VkImageCreateInfo info =
        image_info(VK_FORMAT_R32_UINT, app->needs.extensions[0] ? alias_single_layer : 0);
    VkImage image = gpu_image(&app->gpu, &info);
    look_at_view(app, app->arguments[0], fill_and_view(app, image, VK_FORMAT_R32_UINT, 42));
}

/* Frees the memory of the plane that the argument names, if it names one. */
static void disjoint(struct app *app)
{
    const VkFormat format = VK_FORMAT_G8_B8R8_2PLANE_420_UNORM;
    VkFormatProperties can;
    vkGetPhysicalDeviceFormatProperties(app->gpu.physical, format, &can);
    if (!(can.optimalTilingFeatures & VK_FORMAT_FEATURE_DISJOINT_BIT))
        test_skip("the driver lacks disjoint images");
    const VkImageCreateInfo info =
        image_info(format, VK_IMAGE_CREATE_DISJOINT_BIT | VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT);
    VkImage image;
    GPU_CREATE(&app->gpu, Image, &info, &image);
    VkBindImagePlaneMemoryInfo planes[2];
    VkBindImageMemoryInfo binds[2];
    for (uint32_t i = 0; i < 2; i++) {
        planes[i] = (VkBindImagePlaneMemoryInfo){ VK_TYPE(BIND_IMAGE_PLANE_MEMORY_INFO),
                                                  .planeAspect = VK_IMAGE_ASPECT_PLANE_0_BIT << i };
        const VkImagePlaneMemoryRequirementsInfo plane = {
            VK_TYPE(IMAGE_PLANE_MEMORY_REQUIREMENTS_INFO), .planeAspect = planes[i].planeAspect
        };
        VkMemoryRequirements2 needs = { VK_TYPE(MEMORY_REQUIREMENTS_2) };
        vkGetImageMemoryRequirements2(
            app->gpu.device,
            &(VkImageMemoryRequirementsInfo2){ VK_TYPE(IMAGE_MEMORY_REQUIREMENTS_INFO_2), &plane,
                                               image },
            &needs);
        binds[i] = (VkBindImageMemoryInfo){ VK_TYPE(BIND_IMAGE_MEMORY_INFO), &planes[i], image,
                                            .memory = gpu_allocate(&app->gpu,
                                                                   needs.memoryRequirements, 0) };
    }
    VK_CHECK(vkBindImageMemory2(app->gpu.device, 2, binds));
    VkImageView view = gpu_view(&app->gpu, image, VK_IMAGE_VIEW_TYPE_2D, VK_FORMAT_R8_UNORM,
                                VK_IMAGE_ASPECT_PLANE_0_BIT);
    struct probe probe = probe_make(app, ".size", SHAPE(COMBINED, 1));
    write_image(app, probe.set, 0, COMBINED, view, make_sampler(app));
    if (app->arguments[0])
        GPU_DESTROY(&app->gpu, binds[asked_for(app, "second")].memory);
    probe_bind(&probe);
    look(&probe, 0, 0);
}

/* The spy layer keeps these from the driver. */
static void from_the_future(struct app *app)
{
    const VkBaseInStructure unknown = { .sType = (VkStructureType)1999999000 };
    const VkBufferViewCreateInfo view_info = {
        VK_TYPE(BUFFER_VIEW_CREATE_INFO),
        .buffer = make_buffer(app, 4, 0, VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT).handle,
        .format = (VkFormat)1999999000,
        .range = VK_WHOLE_SIZE,
    };
    VkBufferView view;
    GPU_CREATE(&app->gpu, BufferView, &view_info, &view);
    make_set_layout(app,
                    SHAPE((VkDescriptorType)1999999000, 1, .flags = 0x10000, .chain = &unknown));

    struct probe probe = probe_layout(app, COMPUTE, PROBE_SHAPE);
    VkComputePipelineCreateInfo info = probe_pipeline_info(&probe, "");
    info.stage.stage = (VkShaderStageFlagBits)0x40000000;
    probe_create_pipeline(&probe, &info);
    info = probe_pipeline_info(&probe, "");
    info.pNext = info.stage.pNext = &unknown;
    probe_create_pipeline(&probe, &info);
    probe_fill(&probe);
    probe_bind(&probe);
    look_twice(&probe);

    VkDescriptorSet huge = make_set(app, probe.set_layout, PROBE_SHAPE);
    write_buffer(app, huge, STORAGE, 0, view_info.buffer, UINT64_C(1) << 32);
}

#ifdef VK_KHR_maintenance9
static void no_queues(struct app *app)
{
    if (!gpu_has_extension(&app->gpu, VK_KHR_MAINTENANCE_9_EXTENSION_NAME))
        test_skip("the driver lacks " VK_KHR_MAINTENANCE_9_EXTENSION_NAME);
    const VkDeviceCreateInfo device = {
        VK_TYPE(DEVICE_CREATE_INFO),
        &(VkPhysicalDeviceMaintenance9FeaturesKHR){ .sType = FEATURES(MAINTENANCE_9_FEATURES_KHR),
                                                    .maintenance9 = true },
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = &(const char *){ VK_KHR_MAINTENANCE_9_EXTENSION_NAME },
        .pEnabledFeatures =
            &(VkPhysicalDeviceFeatures){ .shaderStorageBufferArrayDynamicIndexing = true },
    };
    struct app compiler = { .gpu.instance = app->gpu.instance };
    VK_CHECK(vkCreateDevice(app->gpu.physical, &device, NULL, &compiler.gpu.device));
    const VkDescriptorSetLayout sets[] = { make_set_layout(&compiler, SHAPE(STORAGE, 1)),
                                           make_set_layout(&compiler, PROBE_SHAPE) };
    for (uint32_t full = 0; full < 2; full++) {
        const VkPushConstantRange range = { COMPUTE, 0,
                                            full ? app->gpu.limits.maxPushConstantsSize
                                                 : PROBE_PUSH_SIZE };
        struct probe probe = { &compiler,
                               .layout = gpu_pipeline_layout(&compiler.gpu, 2, sets, 1, &range) };
        VkComputePipelineCreateInfo info = probe_pipeline_info(&probe, "");
        probe_create_pipeline(&probe, &info);
    }
    gpu_release(&compiler.gpu);
    vkDestroyDevice(compiler.gpu.device, NULL);
}

static void matrix_robustness(VkDeviceCreateInfo *info, bool robust)
{
    VkPhysicalDeviceCooperativeMatrixFeaturesKHR *matrices =
        find_features(info, FEATURES(COOPERATIVE_MATRIX_FEATURES_KHR));
    if (robust && !matrices->cooperativeMatrixRobustBufferAccess)
        test_skip("the driver lacks cooperativeMatrixRobustBufferAccess");
    matrices->cooperativeMatrixRobustBufferAccess = robust;
}

static void robust_matrices(struct app *app, VkDeviceCreateInfo *info)
{
    (void)app;
    matrix_robustness(info, true);
}

static void plain_matrices(struct app *app, VkDeviceCreateInfo *info)
{
    (void)app;
    matrix_robustness(info, false);
}

/* One stage as the device has it, and one with storage buffers that are not robust. */
static void two_robustnesses(struct app *app)
{
    struct probe probe = probe_make(app, "", PROBE_SHAPE);
    VkComputePipelineCreateInfo info = probe_pipeline_info(&probe, "");
    info.stage.pNext =
        &(VkPipelineRobustnessCreateInfo){ VK_TYPE(PIPELINE_ROBUSTNESS_CREATE_INFO),
                                           .storageBuffers =
                                               VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED };
    probe_create_pipeline(&probe, &info);
}

/* Prints the result, and which shaders were made. */
static void create_objects(struct app *app, uint32_t count, const VkShaderCreateInfoEXT *infos)
{
    VkShaderEXT shaders[3];
    VkResult result =
        GPU_CALL(&app->gpu, vkCreateShadersEXT, app->gpu.device, count, infos, NULL, shaders);
    printf("batch %s", result == VK_INCOMPATIBLE_SHADER_BINARY_EXT ? "incompatible"
                       : result                                    ? "failed"
                                                                   : "fine");
    for (uint32_t i = 0; i < count; i++) {
        printf(" %s", shaders[i] ? "made" : "null");
        GPU_OWN(&app->gpu, ShaderEXT, shaders[i]);
    }
    printf("\n");
}

static void batch(struct app *app)
{
    VkShaderCreateInfoEXT source = { VK_TYPE(SHADER_CREATE_INFO_EXT), .stage = COMPUTE,
                                     .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT, .pName = "main" };
    source.pCode = test_read_shader("layer-hello.comp", &source.codeSize);
    VkShaderEXT shader;
    VK_CHECK(GPU_CALL(&app->gpu, vkCreateShadersEXT, app->gpu.device, 1, &source, NULL, &shader));
    GPU_OWN(&app->gpu, ShaderEXT, shader);
    VkShaderCreateInfoEXT saved = source;
    saved.codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
    VK_CHECK(GPU_CALL(&app->gpu, vkGetShaderBinaryDataEXT, app->gpu.device, shader, &saved.codeSize,
                      NULL));
    char *binary = test_alloc(saved.codeSize, 1), *zeros = test_alloc(saved.codeSize, 1);
    VK_CHECK(GPU_CALL(&app->gpu, vkGetShaderBinaryDataEXT, app->gpu.device, shader, &saved.codeSize,
                      binary));
    VkShaderCreateInfoEXT foreign = saved;
    saved.pCode = binary;
    foreign.pCode = zeros;
    if (asked_for(app, "older")) {
        const size_t table_offset = 32;
        ((struct spvd_site_table *)(binary + table_offset))->shader_layout_revision = 0;
    }
    create_objects(app, 2, (VkShaderCreateInfoEXT[]){ source, saved });
    create_objects(app, 3, (VkShaderCreateInfoEXT[]){ source, foreign, source });
    create_objects(app, 2, (VkShaderCreateInfoEXT[]){ foreign, source });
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
