/* The device that a scenario needs, and the commands that it records. */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "app.h"

#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

static VkBool32 print_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                              VkDebugUtilsMessageTypeFlagsEXT type,
                              const VkDebugUtilsMessengerCallbackDataEXT *message, void *user)
{
    (void)type;
    (void)user;
    const char *id = message->pMessageIdName ? message->pMessageIdName : "?";
    bool ours = strncmp(id, "spvd-", 5) == 0;
    if (!ours && severity < VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT)
        return VK_FALSE;
    printf("message|%s|%#x", id, severity);
    for (uint32_t i = 0; i < message->objectCount; i++)
        if (message->pObjects[i].pObjectName)
            printf("|object %s", message->pObjects[i].pObjectName);
    for (uint32_t i = 0; i < message->cmdBufLabelCount; i++)
        printf("|label %s", message->pCmdBufLabels[i].pLabelName);
    printf("|%.*s\n", (int)strcspn(message->pMessage, "\n"), message->pMessage);
    return VK_FALSE;
}

static VkStructureType features_of(const char *extension)
{
    static const struct {
        const char *extension;
        VkStructureType type;
    } known[] = {
        { "VK_EXT_color_write_enable", FEATURES(COLOR_WRITE_ENABLE_FEATURES_EXT) },
        { "VK_EXT_conditional_rendering", FEATURES(CONDITIONAL_RENDERING_FEATURES_EXT) },
        { "VK_EXT_shader_module_identifier", FEATURES(SHADER_MODULE_IDENTIFIER_FEATURES_EXT) },
        { "VK_EXT_descriptor_heap", (VkStructureType)1000135009 },
        { "VK_KHR_copy_memory_indirect", (VkStructureType)1000549000 },
        { "VK_KHR_pipeline_binary", (VkStructureType)1000483000 },
        { "VK_EXT_descriptor_buffer", FEATURES(DESCRIPTOR_BUFFER_FEATURES_EXT) },
        { "VK_EXT_graphics_pipeline_library", FEATURES(GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT) },
        { "VK_EXT_mesh_shader", FEATURES(MESH_SHADER_FEATURES_EXT) },
        { "VK_EXT_mutable_descriptor_type", FEATURES(MUTABLE_DESCRIPTOR_TYPE_FEATURES_EXT) },
        { "VK_EXT_pipeline_robustness", FEATURES(PIPELINE_ROBUSTNESS_FEATURES_EXT) },
        { "VK_EXT_robustness2", FEATURES(ROBUSTNESS_2_FEATURES_EXT) },
        { "VK_EXT_swapchain_maintenance1", FEATURES(SWAPCHAIN_MAINTENANCE_1_FEATURES_EXT) },
        { "VK_EXT_transform_feedback", FEATURES(TRANSFORM_FEEDBACK_FEATURES_EXT) },
        { "VK_KHR_acceleration_structure", FEATURES(ACCELERATION_STRUCTURE_FEATURES_KHR) },
        { "VK_KHR_ray_query", FEATURES(RAY_QUERY_FEATURES_KHR) },
        { "VK_KHR_ray_tracing_pipeline", FEATURES(RAY_TRACING_PIPELINE_FEATURES_KHR) },
        { "VK_EXT_rasterization_order_attachment_access",
          FEATURES(RASTERIZATION_ORDER_ATTACHMENT_ACCESS_FEATURES_EXT) },
        { "VK_EXT_extended_dynamic_state3", FEATURES(EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT) },
        { "VK_KHR_device_address_commands", (VkStructureType)1000318006 },
        { "VK_KHR_maintenance11", (VkStructureType)1000657000 },
#ifdef VK_KHR_maintenance9
        { "VK_EXT_device_generated_commands", FEATURES(DEVICE_GENERATED_COMMANDS_FEATURES_EXT) },
        { "VK_KHR_cooperative_matrix", FEATURES(COOPERATIVE_MATRIX_FEATURES_KHR) },
        { "VK_KHR_maintenance5", FEATURES(MAINTENANCE_5_FEATURES) },
#endif
#ifdef VK_EXT_shader_object
        { "VK_EXT_shader_object", FEATURES(SHADER_OBJECT_FEATURES_EXT) },
#endif
    };
    for (size_t i = 0; i < ARRAY_LEN(known); i++)
        if (strcmp(known[i].extension, extension) == 0)
            return known[i].type;
    return 0;
}

struct feature_chain {
    VkPhysicalDeviceFeatures2 core;
    size_t count;
    union any_features {
        VkBaseOutStructure base;
        VkPhysicalDeviceVulkan12Features v12;
        VkPhysicalDeviceVulkan13Features v13;
        VkPhysicalDeviceMeshShaderFeaturesEXT mesh;
        VkPhysicalDeviceRobustness2FeaturesEXT robustness;
    } more[MOST_EXTENSIONS + 3];
};

static void add_features(struct feature_chain *chain, VkStructureType type)
{
    chain->more[chain->count].base = (VkBaseOutStructure){ type, chain->core.pNext };
    chain->core.pNext = &chain->more[chain->count++];
}

static void choose_features(const struct app *app, struct feature_chain *chain)
{
    const struct needs *needs = &app->needs;
    chain->core.sType = FEATURES(FEATURES_2);
    add_features(chain, FEATURES(VULKAN_1_2_FEATURES));
    add_features(chain, FEATURES(VULKAN_1_3_FEATURES));
#ifdef VK_VERSION_1_4
    if (needs->minor_version >= 4)
        add_features(chain, FEATURES(VULKAN_1_4_FEATURES));
#endif
    for (size_t i = 0; i < MOST_EXTENSIONS && needs->extensions[i]; i++)
        if (features_of(needs->extensions[i]))
            add_features(chain, features_of(needs->extensions[i]));
    vkGetPhysicalDeviceFeatures2(app->gpu.physical, &chain->core);

    if (needs->features == FEATURES_INDEXING && !chain->more[0].v12.descriptorIndexing)
        test_skip("the driver lacks descriptor indexing");
    chain->more[1].v13.robustImageAccess = needs->features == FEATURES_ROBUST;
    chain->core.features.robustBufferAccess = needs->features == FEATURES_ROBUST;
    for (union any_features *f = chain->more; f < chain->more + chain->count; f++) {
        if (f->base.sType == FEATURES(ROBUSTNESS_2_FEATURES_EXT))
            f->robustness.robustBufferAccess2 = needs->features == FEATURES_ROBUST;
        if (f->base.sType == FEATURES(MESH_SHADER_FEATURES_EXT))
            f->mesh.multiviewMeshShader = f->mesh.primitiveFragmentShadingRateMeshShader = false;
    }
}

static void choose_fewest_features(const struct app *app, VkDeviceCreateInfo *info)
{
    static const VkPhysicalDeviceFeatures v10 = { .shaderStorageBufferArrayDynamicIndexing = true };
    static const VkPhysicalDeviceFeatures2 core = {
        .sType = FEATURES(FEATURES_2),
        .features.shaderStorageBufferArrayDynamicIndexing = true,
    };
    static const VkPhysicalDeviceMultiviewFeatures v11 = {
        .sType = FEATURES(MULTIVIEW_FEATURES),
        .pNext = (void *)&core,
    };
    static const VkPhysicalDeviceVulkan12Features v12 = {
        .sType = FEATURES(VULKAN_1_2_FEATURES),
        .pNext = (void *)&v11,
    };
    const void *const chains[] = { NULL, &v11, &v12 };
    info->pNext = chains[app->needs.minor_version];
    info->pEnabledFeatures = info->pNext ? NULL : &v10;
}

void *find_features(const VkDeviceCreateInfo *info, VkStructureType type)
{
    for (VkBaseOutStructure *link = (void *)info->pNext; link; link = link->pNext)
        if (link->sType == type)
            return link;
    test_fail("the device has no features of type %d", type);
}

static void open_device(struct app *app)
{
    struct feature_chain features = { 0 };
    VkDeviceCreateInfo info = {
        VK_TYPE(DEVICE_CREATE_INFO),
        .pNext = &features.core,
        .ppEnabledExtensionNames = app->needs.extensions,
    };
    for (size_t i = 0; i < MOST_EXTENSIONS && app->needs.extensions[i]; i++) {
        if (!gpu_has_extension(&app->gpu, app->needs.extensions[i]))
            test_skip("the driver lacks %s", app->needs.extensions[i]);
        info.enabledExtensionCount++;
    }
    if (app->needs.features == FEATURES_FEWEST)
        choose_fewest_features(app, &info);
    else
        choose_features(app, &features);
    /* NVIDIA's command buffer inheritance, with which the layer checks nothing on a device. */
    const struct {
        VkBaseInStructure head;
        VkBool32 is_enabled;
    } inheritance = { { (VkStructureType)1000559000, info.pNext }, VK_TRUE };
    if (getenv("LAYER_APP_UNCHECKABLE"))
        info.pNext = &inheritance;
    if (app->needs.adjust)
        app->needs.adjust(app, &info);
    gpu_replace_device(&app->gpu, info, 2);
    app->gpu.has_addresses = app->needs.features != FEATURES_FEWEST;
}

struct app *app_open(const struct needs *needs)
{
    struct app *app = test_alloc(1, sizeof(*app));
    app->needs = *needs;
    const struct gpu_options options = {
        needs->minor_version,
        .headless_surface = needs->headless_surface,
        .surface_maintenance = needs->surface_maintenance,
        .listener = print_message,
    };
    gpu_open(&app->gpu, &options);
    open_device(app);
    app->pool = gpu_command_pool(&app->gpu, VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT);
    app->commands = begin_commands(app, VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                   VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    app->results = make_buffer(app, MOST_SLOTS, 9000, 0);
    app->results_layout = make_set_layout(app, SHAPE(STORAGE, 1));
    app->results_set = make_set(app, app->results_layout, SHAPE(STORAGE, 1));
    write_buffer(app, app->results_set, STORAGE, 0, app->results.handle, VK_WHOLE_SIZE);
    return app;
}

void app_print_results(struct app *app)
{
    flush(app);
    printf("results");
    for (uint32_t i = 0; i < app->slots_used; i++)
        printf(" %u", app->results.words[i]);
    printf("\n");
}

void app_close(struct app *app)
{
    GPU_DESTROY(&app->gpu, app->pool);
    gpu_close(&app->gpu);
    free(app);
}

bool asked_for(const struct app *app, const char *word)
{
    for (char **argument = app->arguments; *argument; argument++)
        if (strcmp(*argument, word) == 0)
            return true;
    return false;
}

void set_name(struct app *app, VkObjectType type, uint64_t handle, const char *text)
{
    VkDebugUtilsObjectNameInfoEXT info = {
        VK_TYPE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT),
        .objectType = type,
        .objectHandle = handle,
        .pObjectName = text,
    };
    VK_CHECK(GPU_CALL(&app->gpu, vkSetDebugUtilsObjectNameEXT, app->gpu.device, &info));
}

VkCommandBuffer begin_commands(struct app *app, VkCommandBufferLevel level,
                               VkCommandBufferUsageFlags usage)
{
    VkCommandBuffer commands = gpu_allocate_commands(&app->gpu, app->pool, level);
    gpu_begin_commands(commands, usage);
    return commands;
}

VkCommandBuffer swap_commands(struct app *app, VkCommandBufferUsageFlags next_usage)
{
    VkCommandBuffer recorded = app->commands;
    VK_CHECK(vkEndCommandBuffer(recorded));
    app->commands = begin_commands(app, VK_COMMAND_BUFFER_LEVEL_PRIMARY, next_usage);
    return recorded;
}

void flush(struct app *app)
{
    VK_CHECK(vkEndCommandBuffer(app->commands));
    gpu_submit(app->gpu.queue, app->commands, VK_NULL_HANDLE);
    VK_CHECK(vkQueueWaitIdle(app->gpu.queue));
    gpu_begin_commands(app->commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
}

void begin_label(const struct app *app, VkCommandBuffer commands, const char *text)
{
    GPU_CALL(&app->gpu, vkCmdBeginDebugUtilsLabelEXT, commands,
             &(VkDebugUtilsLabelEXT){ VK_TYPE(DEBUG_UTILS_LABEL_EXT), .pLabelName = text });
}

void end_label(const struct app *app, VkCommandBuffer commands)
{
    GPU_CALL(&app->gpu, vkCmdEndDebugUtilsLabelEXT, commands);
}

void pause_for_input(void)
{
    puts("paused");
    if (getchar() == EOF)
        test_fail("no input came");
}

bool has_input_ended(void)
{
    return poll(&(struct pollfd){ .fd = STDIN_FILENO, .events = POLLIN }, 1, 0) != 0;
}

void set_all_state(struct app *app, VkRect2D area)
{
    VkCommandBuffer commands = app->commands;
    const VkViewport viewport = { 0, 0, (float)area.extent.width, (float)area.extent.height, 0, 1 };
    vkCmdSetViewportWithCount(commands, 1, &viewport);
    vkCmdSetScissorWithCount(commands, 1, &area);
    vkCmdSetRasterizerDiscardEnable(commands, false);
    vkCmdSetPrimitiveTopology(commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    vkCmdSetPrimitiveRestartEnable(commands, false);
    vkCmdSetCullMode(commands, VK_CULL_MODE_NONE);
    vkCmdSetFrontFace(commands, VK_FRONT_FACE_CLOCKWISE);
    vkCmdSetDepthTestEnable(commands, false);
    vkCmdSetDepthWriteEnable(commands, false);
    vkCmdSetDepthBiasEnable(commands, false);
    vkCmdSetDepthBoundsTestEnable(commands, false);
    vkCmdSetStencilTestEnable(commands, false);
    GPU_CALL(&app->gpu, vkCmdSetVertexInputEXT, commands, 0, NULL, 0, NULL);
    GPU_CALL(&app->gpu, vkCmdSetPolygonModeEXT, commands, VK_POLYGON_MODE_FILL);
    GPU_CALL(&app->gpu, vkCmdSetRasterizationSamplesEXT, commands, VK_SAMPLE_COUNT_1_BIT);
    GPU_CALL(&app->gpu, vkCmdSetSampleMaskEXT, commands, VK_SAMPLE_COUNT_1_BIT,
             &(VkSampleMask){ 1 });
    GPU_CALL(&app->gpu, vkCmdSetAlphaToCoverageEnableEXT, commands, false);
    GPU_CALL(&app->gpu, vkCmdSetAlphaToOneEnableEXT, commands, false);
    GPU_CALL(&app->gpu, vkCmdSetDepthClampEnableEXT, commands, false);
    GPU_CALL(&app->gpu, vkCmdSetLogicOpEnableEXT, commands, false);
    GPU_CALL(&app->gpu, vkCmdSetColorBlendEnableEXT, commands, 0, 1, &(VkBool32){ false });
    GPU_CALL(&app->gpu, vkCmdSetColorWriteMaskEXT, commands, 0, 1, &(VkColorComponentFlags){ 0xf });
}
