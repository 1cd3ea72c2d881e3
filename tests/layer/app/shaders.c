/* The ways in which a compute or ray-tracing shader reaches the driver. */
#include <pthread.h>
#include <stdlib.h>

#include "app.h"

enum { THREADS = 4, ROUNDS = 3 };

static void plain(struct app *app)
{
    struct probe probe = probe_usual(app);
    look_twice(&probe);
}

static void clean(struct app *app)
{
    struct probe probe = probe_usual(app);
    look(&probe, 2, 13);
}

static void inline_module(struct app *app)
{
    struct probe probe = probe_layout(app, VK_SHADER_STAGE_COMPUTE_BIT, PROBE_SHAPE);
    VkShaderModuleCreateInfo module = { VK_TYPE(SHADER_MODULE_CREATE_INFO) };
    uint32_t *code = test_read_shader("layer-probe.comp", &module.codeSize);
    module.pCode = code;
    VkDebugUtilsObjectNameInfoEXT name = {
        VK_TYPE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT),
        .pNext = &module,
        .objectType = VK_OBJECT_TYPE_SHADER_MODULE,
        .pObjectName = "inline probe",
    };
    VkComputePipelineCreateInfo info = probe_pipeline_info(&probe, "");
    info.stage.module = VK_NULL_HANDLE;
    info.stage.pNext = &name;
    probe_create_pipeline(&probe, &info);
    if (module.pCode != code || name.pNext != &module)
        test_fail("the create info has changed");
    free(code);
    probe_fill(&probe);
    probe_bind(&probe);
    look_twice(&probe);
}

#ifdef VK_EXT_shader_object
static VkShaderEXT make_shader_object(const struct probe *probe, VkShaderCodeTypeEXT type,
                                      const void *code, size_t size)
{
    struct app *app = probe->app;
    VkShaderCreateInfoEXT info = {
        VK_TYPE(SHADER_CREATE_INFO_EXT),
        .stage = probe->stage,
        .codeType = type,
        .codeSize = size,
        .pCode = code,
        .pName = "main",
        .setLayoutCount = 2,
        .pSetLayouts = (VkDescriptorSetLayout[]){ app->results_layout, probe->set_layout },
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){ probe->stage, 0, PROBE_PUSH_SIZE },
    };
    VkShaderEXT shader;
    VK_CHECK(GPU_CALL(&app->gpu, vkCreateShadersEXT, app->gpu.device, 1, &info, NULL, &shader));
    GPU_OWN(&app->gpu, ShaderEXT, shader);
    return shader;
}

static VkShaderEXT through_a_binary(const struct probe *probe, VkShaderEXT shader)
{
    struct app *app = probe->app;
    size_t size;
    VK_CHECK(GPU_CALL(&app->gpu, vkGetShaderBinaryDataEXT, app->gpu.device, shader, &size, NULL));
    void *binary = aligned_alloc(16, (size + 15) / 16 * 16);
    VK_CHECK(GPU_CALL(&app->gpu, vkGetShaderBinaryDataEXT, app->gpu.device, shader, &size, binary));
    GPU_DESTROY(&app->gpu, shader);
    shader = make_shader_object(probe, VK_SHADER_CODE_TYPE_BINARY_EXT, binary, size);
    free(binary);
    return shader;
}

static void look_with_object(struct app *app, bool binary)
{
    struct probe probe = probe_layout(app, VK_SHADER_STAGE_COMPUTE_BIT, PROBE_SHAPE);
    size_t size;
    uint32_t *code = test_read_shader("layer-probe.comp", &size);
    VkShaderEXT shader = make_shader_object(&probe, VK_SHADER_CODE_TYPE_SPIRV_EXT, code, size);
    free(code);
    shader = binary ? through_a_binary(&probe, shader) : shader;
    probe_fill(&probe);
    probe_bind(&probe);
    GPU_CALL(&app->gpu, vkCmdBindShadersEXT, app->commands, 1, &probe.stage, &shader);
    look_twice(&probe);
}

static void shader_object(struct app *app)
{
    look_with_object(app, false);
}

static void shader_binary(struct app *app)
{
    look_with_object(app, true);
}
#else
#define shader_object NULL
#define shader_binary NULL
#endif

static VkPipeline make_ray_pipeline(struct app *app, const VkRayTracingPipelineCreateInfoKHR *info)
{
    VkDeferredOperationKHR operation;
    VkPipeline pipeline;
    VK_CHECK(GPU_CALL(&app->gpu, vkCreateDeferredOperationKHR, app->gpu.device, NULL, &operation));
    VkResult result = GPU_CALL(&app->gpu, vkCreateRayTracingPipelinesKHR, app->gpu.device,
                               operation, VK_NULL_HANDLE, 1, info, NULL, &pipeline);
    while (result == VK_OPERATION_DEFERRED_KHR || result == VK_NOT_READY) {
        VK_CHECK(GPU_CALL(&app->gpu, vkDeferredOperationJoinKHR, app->gpu.device, operation));
        result = GPU_CALL(&app->gpu, vkGetDeferredOperationResultKHR, app->gpu.device, operation);
    }
    VK_CHECK(result);
    GPU_CALL(&app->gpu, vkDestroyDeferredOperationKHR, app->gpu.device, operation, NULL);
    GPU_OWN(&app->gpu, Pipeline, pipeline);
    return pipeline;
}

static const VkStridedDeviceAddressRegionKHR no_shaders;

static VkStridedDeviceAddressRegionKHR make_table(const struct probe *probe)
{
    struct app *app = probe->app;
    const uint32_t handle_size = 32, alignment = 64;
    struct buffer table =
        make_buffer(app, alignment, 0, VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR);
    VkDeviceSize skip = -table.address % alignment;
    VK_CHECK(GPU_CALL(&app->gpu, vkGetRayTracingShaderGroupHandlesKHR, app->gpu.device,
                      probe->pipeline, 0, 1, handle_size, (char *)table.words + skip));
    return (VkStridedDeviceAddressRegionKHR){ table.address + skip, handle_size, handle_size };
}

static void trace_twice(const struct probe *probe)
{
    struct app *app = probe->app;
    const VkStridedDeviceAddressRegionKHR generation = make_table(probe);
    probe_fill(probe);
    probe_bind(probe);
    for (uint32_t word = 13; word <= 14; word++) {
        probe_push(probe, 2, word);
        GPU_CALL(&app->gpu, vkCmdTraceRaysKHR, app->commands, &generation, &no_shaders, &no_shaders,
                 &no_shaders, 1, 1, 1);
        gpu_barrier(app->commands);
    }
}

static struct probe make_ray_probe(struct app *app, bool from_library)
{
    struct probe probe = probe_layout(app, VK_SHADER_STAGE_RAYGEN_BIT_KHR, PROBE_SHAPE);
    VkPipelineShaderStageCreateInfo stage =
        gpu_read_stage(&app->gpu, probe.stage, "layer-probe.rgen");
    VkRayTracingShaderGroupCreateInfoKHR group = {
        VK_TYPE(RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR),
        .closestHitShader = VK_SHADER_UNUSED_KHR,
        .anyHitShader = VK_SHADER_UNUSED_KHR,
        .intersectionShader = VK_SHADER_UNUSED_KHR,
    };
    VkRayTracingPipelineInterfaceCreateInfoKHR interface = { VK_TYPE(
        RAY_TRACING_PIPELINE_INTERFACE_CREATE_INFO_KHR) };
    VkRayTracingPipelineCreateInfoKHR info = {
        VK_TYPE(RAY_TRACING_PIPELINE_CREATE_INFO_KHR),
        .flags = from_library ? VK_PIPELINE_CREATE_LIBRARY_BIT_KHR : 0,
        .stageCount = 1,
        .pStages = &stage,
        .groupCount = 1,
        .pGroups = &group,
        .maxPipelineRayRecursionDepth = 1,
        .pLibraryInterface = &interface,
        .layout = probe.layout,
    };
    probe.pipeline = make_ray_pipeline(app, &info);
    VkPipelineLibraryCreateInfoKHR libraries = { VK_TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR),
                                                 .libraryCount = 1, .pLibraries = &probe.pipeline };
    if (from_library) {
        info.flags = info.stageCount = info.groupCount = 0;
        info.pLibraryInfo = &libraries;
        probe.pipeline = make_ray_pipeline(app, &info);
    }
    return probe;
}

static void ray_tracing(struct app *app)
{
    const struct probe probe = make_ray_probe(app, false);
    trace_twice(&probe);
}

static void ray_library(struct app *app)
{
    const struct probe probe = make_ray_probe(app, true);
    trace_twice(&probe);
}

/* The second set of arguments is filled right before each trace, and the second trace reads it. */
static void ray_indirect(struct app *app)
{
    const struct probe probe = make_ray_probe(app, false);
    const VkStridedDeviceAddressRegionKHR generation = make_table(&probe);
    const VkDeviceSize size = sizeof(VkTraceRaysIndirectCommandKHR);
    struct buffer arguments = make_buffer(
        app, 6, 0, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    for (uint32_t i = 0; i < 6; i++)
        arguments.words[i] = 1;
    probe_fill(&probe);
    probe_bind(&probe);
    probe_push(&probe, 2, 13);
    for (uint32_t i = 0; i < 2; i++) {
        gpu_barrier(app->commands);
        vkCmdFillBuffer(app->commands, arguments.handle, size, size, 1);
        GPU_CALL(&app->gpu, vkCmdTraceRaysIndirectKHR, app->commands, &generation, &no_shaders,
                 &no_shaders, &no_shaders, arguments.address + i * size);
    }
}

struct worker {
    pthread_t thread;
    struct app app; /* a copy, with a pool and objects of its own */
};

static void *work(void *argument)
{
    struct app *app = &((struct worker *)argument)->app;
    app->pool = gpu_command_pool(&app->gpu, 0);
    app->commands = begin_commands(app, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0);
    for (int round = 0; round < ROUNDS; round++)
        plain(app);
    VK_CHECK(vkEndCommandBuffer(app->commands));
    return NULL;
}

static void threads(struct app *app)
{
    struct worker *workers = test_alloc(THREADS, sizeof(*workers));
    for (struct worker *w = workers; w < workers + THREADS; w++) {
        w->app = *app;
        w->app.gpu.objects = NULL;
        app->slots_used += 2 * ROUNDS;
        if (pthread_create(&w->thread, NULL, work, w) != 0)
            test_fail("cannot start a thread");
    }
    for (struct worker *w = workers; w < workers + THREADS; w++) {
        pthread_join(w->thread, NULL);
        gpu_submit(app->gpu.queue, w->app.commands, VK_NULL_HANDLE);
        VK_CHECK(vkQueueWaitIdle(app->gpu.queue));
        gpu_release(&w->app.gpu);
    }
    free(workers);
}

#define RAY_EXTENSIONS                                                                             \
    {                                                                                              \
        "VK_KHR_ray_tracing_pipeline", "VK_KHR_acceleration_structure",                            \
            "VK_KHR_deferred_host_operations", "VK_KHR_pipeline_library"                           \
    }

const struct scenario shader_scenarios[] = {
    { "plain", plain, VULKAN_1(3) },
    { "clean", clean, VULKAN_1(3) },
    { "vulkan-1.0", plain, VULKAN_1(0), .needs.features = FEATURES_FEWEST },
    { "vulkan-1.1", plain, VULKAN_1(1), .needs.features = FEATURES_FEWEST },
    { "vulkan-1.2", plain, VULKAN_1(2), .needs.features = FEATURES_FEWEST },
    { "robust-device", plain, VULKAN_1(3), .needs.features = FEATURES_ROBUST,
      .needs.extensions = { "VK_EXT_robustness2" } },
    { "inline-module", inline_module, VULKAN_1(3),
      .needs.extensions = { "VK_KHR_pipeline_library", "VK_EXT_graphics_pipeline_library" } },
    { "shader-object", shader_object, VULKAN_1(3), .needs.extensions = { "VK_EXT_shader_object" } },
    { "shader-binary", shader_binary, VULKAN_1(3), .needs.extensions = { "VK_EXT_shader_object" } },
    { "ray-tracing", ray_tracing, VULKAN_1(3), .needs.extensions = RAY_EXTENSIONS },
    { "ray-library", ray_library, VULKAN_1(3), .needs.extensions = RAY_EXTENSIONS },
    { "ray-indirect", ray_indirect, VULKAN_1(3), .needs.extensions = RAY_EXTENSIONS },
    { "threads", threads, VULKAN_1(3) },
    { 0 },
};
