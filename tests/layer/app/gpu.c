/* The instance, the device, and the lives of objects. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app.h"

#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

void check_result(VkResult result, const char *call)
{
    if (result < 0)
        test_fail("%s returned %d", call, result);
}

PFN_vkVoidFunction find_command(const struct gpu *gpu, const char *name)
{
    PFN_vkVoidFunction command = gpu->device ? vkGetDeviceProcAddr(gpu->device, name) : NULL;
    command = command ? command : vkGetInstanceProcAddr(gpu->instance, name);
    if (!command)
        test_fail("there is no %s", name);
    return command;
}

bool has_extension(const struct gpu *gpu, const char *name)
{
    uint32_t count;
    CHECK(vkEnumerateDeviceExtensionProperties(gpu->physical, NULL, &count, NULL));
    VkExtensionProperties *all = test_alloc(count, sizeof(*all));
    CHECK(vkEnumerateDeviceExtensionProperties(gpu->physical, NULL, &count, all));
    bool found = false;
    for (uint32_t i = 0; i < count; i++)
        found |= strcmp(all[i].extensionName, name) == 0;
    free(all);
    return found;
}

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

static void open_instance(struct gpu *gpu)
{
    uint32_t version = VK_MAKE_API_VERSION(0, 1, gpu->needs.minor_version, 0);
    VkInstanceCreateInfo info = {
        TYPE(INSTANCE_CREATE_INFO),
        .pApplicationInfo = &(VkApplicationInfo){ TYPE(APPLICATION_INFO), .apiVersion = version },
        .enabledExtensionCount = gpu->needs.headless_surface ? 3 : 1,
        .ppEnabledExtensionNames =
            (const char *[]){ VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_KHR_SURFACE_EXTENSION_NAME,
                              VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME },
    };
    VkResult result = vkCreateInstance(&info, NULL, &gpu->instance);
    if (result == VK_ERROR_EXTENSION_NOT_PRESENT && gpu->needs.headless_surface)
        test_skip("the driver lacks " VK_EXT_HEADLESS_SURFACE_EXTENSION_NAME);
    check_result(result, "vkCreateInstance");
    VkDebugUtilsMessengerCreateInfoEXT messenger = {
        TYPE(DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT),
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = print_message,
    };
    CHECK(CALL(gpu, vkCreateDebugUtilsMessengerEXT, gpu->instance, &messenger, NULL,
               &gpu->messenger));
    uint32_t count = 1;
    CHECK(vkEnumeratePhysicalDevices(gpu->instance, &count, &gpu->physical));
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(gpu->physical, &properties);
    gpu->limits = properties.limits;
    if (properties.apiVersion < version)
        test_skip("the driver lacks Vulkan 1.%u", gpu->needs.minor_version);
}

static VkStructureType features_of(const char *extension)
{
    static const struct {
        const char *extension;
        VkStructureType type;
    } known[] = {
        { "VK_EXT_descriptor_buffer", FEATURES(DESCRIPTOR_BUFFER_FEATURES_EXT) },
        { "VK_EXT_graphics_pipeline_library", FEATURES(GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT) },
        { "VK_EXT_mesh_shader", FEATURES(MESH_SHADER_FEATURES_EXT) },
        { "VK_EXT_mutable_descriptor_type", FEATURES(MUTABLE_DESCRIPTOR_TYPE_FEATURES_EXT) },
        { "VK_EXT_pipeline_robustness", FEATURES(PIPELINE_ROBUSTNESS_FEATURES_EXT) },
        { "VK_EXT_robustness2", FEATURES(ROBUSTNESS_2_FEATURES_EXT) },
        { "VK_KHR_acceleration_structure", FEATURES(ACCELERATION_STRUCTURE_FEATURES_KHR) },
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

static void choose_features(const struct gpu *gpu, struct feature_chain *chain)
{
    const struct needs *needs = &gpu->needs;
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
    vkGetPhysicalDeviceFeatures2(gpu->physical, &chain->core);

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

static void choose_fewest_features(const struct gpu *gpu, VkDeviceCreateInfo *info)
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
    info->pNext = chains[gpu->needs.minor_version];
    info->pEnabledFeatures = info->pNext ? NULL : &v10;
}

void *find_features(const VkDeviceCreateInfo *info, VkStructureType type)
{
    for (VkBaseOutStructure *link = (void *)info->pNext; link; link = link->pNext)
        if (link->sType == type)
            return link;
    test_fail("the device has no features of type %d", type);
}

static void open_device(struct gpu *gpu)
{
    uint32_t count = 1;
    VkQueueFamilyProperties family;
    vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, &family);
    VkDeviceQueueCreateInfo queues = {
        TYPE(DEVICE_QUEUE_CREATE_INFO),
        .queueCount = MIN(family.queueCount, 2),
        .pQueuePriorities = (const float[]){ 1, 1 },
    };
    struct feature_chain features = { 0 };
    VkDeviceCreateInfo info = {
        TYPE(DEVICE_CREATE_INFO),
        .pNext = &features.core,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queues,
        .ppEnabledExtensionNames = gpu->needs.extensions,
    };
    for (size_t i = 0; i < MOST_EXTENSIONS && gpu->needs.extensions[i]; i++) {
        if (!has_extension(gpu, gpu->needs.extensions[i]))
            test_skip("the driver lacks %s", gpu->needs.extensions[i]);
        info.enabledExtensionCount++;
    }
    if (gpu->needs.features == FEATURES_FEWEST)
        choose_fewest_features(gpu, &info);
    else
        choose_features(gpu, &features);
    if (gpu->needs.adjust)
        gpu->needs.adjust(gpu, &info);
    CHECK(vkCreateDevice(gpu->physical, &info, NULL, &gpu->device));
    vkGetDeviceQueue(gpu->device, 0, 0, &gpu->queue);
    vkGetDeviceQueue(gpu->device, 0, queues.queueCount - 1, &gpu->second_queue);
}

struct gpu *gpu_open(const struct needs *needs)
{
    struct gpu *gpu = test_alloc(1, sizeof(*gpu));
    gpu->needs = *needs;
    open_instance(gpu);
    open_device(gpu);
    VkCommandPoolCreateInfo pool = {
        TYPE(COMMAND_POOL_CREATE_INFO),
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
    };
    CHECK(vkCreateCommandPool(gpu->device, &pool, NULL, &gpu->pool));
    gpu->commands = begin_commands(gpu, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0);
    gpu->results = make_buffer(gpu, MOST_SLOTS, 9000, 0);
    gpu->results_layout = make_set_layout(gpu, SHAPE(STORAGE, 1));
    gpu->results_set = make_set(gpu, gpu->results_layout, SHAPE(STORAGE, 1));
    write_buffer(gpu, gpu->results_set, STORAGE, 0, gpu->results.handle, VK_WHOLE_SIZE);
    return gpu;
}

void gpu_print_results(struct gpu *gpu)
{
    flush(gpu);
    printf("results");
    for (uint32_t i = 0; i < gpu->slots_used; i++)
        printf(" %u", gpu->results.words[i]);
    printf("\n");
}

static void destroy_owned(struct gpu *gpu, struct owned *object)
{
#define CASE(type, command, handle_type)                                                           \
    case VK_OBJECT_TYPE_##type:                                                                    \
        CALL(gpu, command, gpu->device, (handle_type)object->handle, NULL);                        \
        break
    switch (object->type) {
        CASE(BUFFER, vkDestroyBuffer, VkBuffer);
        CASE(BUFFER_VIEW, vkDestroyBufferView, VkBufferView);
        CASE(DESCRIPTOR_POOL, vkDestroyDescriptorPool, VkDescriptorPool);
        CASE(DESCRIPTOR_SET_LAYOUT, vkDestroyDescriptorSetLayout, VkDescriptorSetLayout);
        CASE(DESCRIPTOR_UPDATE_TEMPLATE, vkDestroyDescriptorUpdateTemplate,
             VkDescriptorUpdateTemplate);
        CASE(DEVICE_MEMORY, vkFreeMemory, VkDeviceMemory);
        CASE(FENCE, vkDestroyFence, VkFence);
        CASE(FRAMEBUFFER, vkDestroyFramebuffer, VkFramebuffer);
        CASE(IMAGE, vkDestroyImage, VkImage);
        CASE(IMAGE_VIEW, vkDestroyImageView, VkImageView);
        CASE(PIPELINE, vkDestroyPipeline, VkPipeline);
        CASE(PIPELINE_LAYOUT, vkDestroyPipelineLayout, VkPipelineLayout);
        CASE(RENDER_PASS, vkDestroyRenderPass, VkRenderPass);
        CASE(SAMPLER, vkDestroySampler, VkSampler);
        CASE(SEMAPHORE, vkDestroySemaphore, VkSemaphore);
        CASE(SHADER_MODULE, vkDestroyShaderModule, VkShaderModule);
#ifdef VK_EXT_shader_object
        CASE(SHADER_EXT, vkDestroyShaderEXT, VkShaderEXT);
#endif
    default:
        break;
    }
    *object = (struct owned){ 0 };
}

void gpu_close(struct gpu *gpu)
{
    vkDestroyCommandPool(gpu->device, gpu->pool, NULL);
    while (gpu->owned_count > 0)
        destroy_owned(gpu, &gpu->owned[--gpu->owned_count]);
    vkDestroyDevice(gpu->device, NULL);
    gpu->device = VK_NULL_HANDLE;
    CALL(gpu, vkDestroyDebugUtilsMessengerEXT, gpu->instance, gpu->messenger, NULL);
    vkDestroyInstance(gpu->instance, NULL);
    free(gpu);
}

void own(struct gpu *gpu, VkObjectType type, uint64_t handle)
{
    if (gpu->owned_count == MOST_OWNED)
        test_fail("too many objects");
    gpu->owned[gpu->owned_count++] = (struct owned){ type, handle };
}

void destroy(struct gpu *gpu, uint64_t handle)
{
    for (size_t i = 0; i < gpu->owned_count; i++)
        if (gpu->owned[i].handle == handle)
            destroy_owned(gpu, &gpu->owned[i]);
}

void set_name(struct gpu *gpu, VkObjectType type, uint64_t handle, const char *text)
{
    VkDebugUtilsObjectNameInfoEXT info = {
        TYPE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT),
        .objectType = type,
        .objectHandle = handle,
        .pObjectName = text,
    };
    CHECK(CALL(gpu, vkSetDebugUtilsObjectNameEXT, gpu->device, &info));
}

static void begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage)
{
    VkCommandBufferBeginInfo info = {
        TYPE(COMMAND_BUFFER_BEGIN_INFO),
        .flags = usage,
        .pInheritanceInfo =
            &(VkCommandBufferInheritanceInfo){ TYPE(COMMAND_BUFFER_INHERITANCE_INFO) },
    };
    CHECK(vkBeginCommandBuffer(commands, &info));
}

VkCommandBuffer begin_commands(struct gpu *gpu, VkCommandBufferLevel level,
                               VkCommandBufferUsageFlags usage)
{
    VkCommandBufferAllocateInfo info = {
        TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
        .commandPool = gpu->pool,
        .level = level,
        .commandBufferCount = 1,
    };
    VkCommandBuffer commands;
    CHECK(vkAllocateCommandBuffers(gpu->device, &info, &commands));
    begin(commands, usage);
    return commands;
}

void barrier(VkCommandBuffer commands)
{
    VkMemoryBarrier memory = {
        TYPE(MEMORY_BARRIER),
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &memory, 0, NULL, 0, NULL);
}

void submit(VkQueue queue, VkCommandBuffer commands, VkFence fence)
{
    VkSubmitInfo info = { TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                          .pCommandBuffers = &commands };
    CHECK(vkQueueSubmit(queue, 1, &info, fence));
}

void flush(struct gpu *gpu)
{
    CHECK(vkEndCommandBuffer(gpu->commands));
    submit(gpu->queue, gpu->commands, VK_NULL_HANDLE);
    CHECK(vkQueueWaitIdle(gpu->queue));
    begin(gpu->commands, 0);
}
