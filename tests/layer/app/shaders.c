/* The ways in which a compute or ray-tracing shader reaches the driver. */
#include <pthread.h>
#include <stdlib.h>

#include "app.h"

enum { THREADS = 4, ROUNDS = 3 };

static void plain(struct gpu *gpu)
{
    struct probe probe = probe_usual(gpu);
    look_twice(&probe);
}

static void clean(struct gpu *gpu)
{
    struct probe probe = probe_usual(gpu);
    look(&probe, 2, 13);
}

static void inline_module(struct gpu *gpu)
{
    struct probe probe = probe_layout(gpu, VK_SHADER_STAGE_COMPUTE_BIT, PROBE_SHAPE);
    VkShaderModuleCreateInfo module = { TYPE(SHADER_MODULE_CREATE_INFO) };
    uint32_t *code = test_read_shader("layer-probe.comp", &module.codeSize);
    module.pCode = code;
    VkDebugUtilsObjectNameInfoEXT name = {
        TYPE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT),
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
    struct gpu *gpu = probe->gpu;
    VkShaderCreateInfoEXT info = {
        TYPE(SHADER_CREATE_INFO_EXT),
        .stage = probe->stage,
        .codeType = type,
        .codeSize = size,
        .pCode = code,
        .pName = "main",
        .setLayoutCount = 2,
        .pSetLayouts = (VkDescriptorSetLayout[]){ gpu->results_layout, probe->set_layout },
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){ probe->stage, 0, PROBE_PUSH_SIZE },
    };
    VkShaderEXT shader;
    CHECK(CALL(gpu, vkCreateShadersEXT, gpu->device, 1, &info, NULL, &shader));
    OWN(gpu, SHADER_EXT, shader);
    return shader;
}

static VkShaderEXT through_a_binary(const struct probe *probe, VkShaderEXT shader)
{
    struct gpu *gpu = probe->gpu;
    size_t size;
    CHECK(CALL(gpu, vkGetShaderBinaryDataEXT, gpu->device, shader, &size, NULL));
    void *binary = aligned_alloc(16, (size + 15) / 16 * 16);
    CHECK(CALL(gpu, vkGetShaderBinaryDataEXT, gpu->device, shader, &size, binary));
    DESTROY(gpu, shader);
    shader = make_shader_object(probe, VK_SHADER_CODE_TYPE_BINARY_EXT, binary, size);
    free(binary);
    return shader;
}

static void look_with_object(struct gpu *gpu, bool binary)
{
    struct probe probe = probe_layout(gpu, VK_SHADER_STAGE_COMPUTE_BIT, PROBE_SHAPE);
    size_t size;
    uint32_t *code = test_read_shader("layer-probe.comp", &size);
    VkShaderEXT shader = make_shader_object(&probe, VK_SHADER_CODE_TYPE_SPIRV_EXT, code, size);
    free(code);
    shader = binary ? through_a_binary(&probe, shader) : shader;
    probe_fill(&probe);
    probe_bind(&probe);
    CALL(gpu, vkCmdBindShadersEXT, gpu->commands, 1, &probe.stage, &shader);
    look_twice(&probe);
}

static void shader_object(struct gpu *gpu)
{
    look_with_object(gpu, false);
}

static void shader_binary(struct gpu *gpu)
{
    look_with_object(gpu, true);
}
#else
#define shader_object NULL
#define shader_binary NULL
#endif

static VkPipeline make_ray_pipeline(struct gpu *gpu, const VkRayTracingPipelineCreateInfoKHR *info)
{
    VkDeferredOperationKHR operation;
    VkPipeline pipeline;
    CHECK(CALL(gpu, vkCreateDeferredOperationKHR, gpu->device, NULL, &operation));
    VkResult result = CALL(gpu, vkCreateRayTracingPipelinesKHR, gpu->device, operation,
                           VK_NULL_HANDLE, 1, info, NULL, &pipeline);
    while (result == VK_OPERATION_DEFERRED_KHR || result == VK_NOT_READY) {
        CHECK(CALL(gpu, vkDeferredOperationJoinKHR, gpu->device, operation));
        result = CALL(gpu, vkGetDeferredOperationResultKHR, gpu->device, operation);
    }
    CHECK(result);
    CALL(gpu, vkDestroyDeferredOperationKHR, gpu->device, operation, NULL);
    OWN(gpu, PIPELINE, pipeline);
    return pipeline;
}

static void trace_twice(const struct probe *probe)
{
    struct gpu *gpu = probe->gpu;
    const uint32_t handle_size = 32, alignment = 64;
    struct buffer table =
        make_buffer(gpu, alignment, 0, VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR);
    VkDeviceSize skip = -table.address % alignment;
    CHECK(CALL(gpu, vkGetRayTracingShaderGroupHandlesKHR, gpu->device, probe->pipeline, 0, 1,
               handle_size, (char *)table.words + skip));
    const VkStridedDeviceAddressRegionKHR generation = { table.address + skip, handle_size,
                                                         handle_size },
                                          none = { 0 };
    probe_fill(probe);
    probe_bind(probe);
    for (uint32_t word = 13; word <= 14; word++) {
        probe_push(probe, 2, word);
        CALL(gpu, vkCmdTraceRaysKHR, gpu->commands, &generation, &none, &none, &none, 1, 1, 1);
        barrier(gpu->commands);
    }
}

static void trace(struct gpu *gpu, bool from_library)
{
    struct probe probe = probe_layout(gpu, VK_SHADER_STAGE_RAYGEN_BIT_KHR, PROBE_SHAPE);
    VkPipelineShaderStageCreateInfo stage = make_stage(gpu, probe.stage, "layer-probe.rgen");
    VkRayTracingShaderGroupCreateInfoKHR group = {
        TYPE(RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR),
        .closestHitShader = VK_SHADER_UNUSED_KHR,
        .anyHitShader = VK_SHADER_UNUSED_KHR,
        .intersectionShader = VK_SHADER_UNUSED_KHR,
    };
    VkRayTracingPipelineInterfaceCreateInfoKHR interface = { TYPE(
        RAY_TRACING_PIPELINE_INTERFACE_CREATE_INFO_KHR) };
    VkRayTracingPipelineCreateInfoKHR info = {
        TYPE(RAY_TRACING_PIPELINE_CREATE_INFO_KHR),
        .flags = from_library ? VK_PIPELINE_CREATE_LIBRARY_BIT_KHR : 0,
        .stageCount = 1,
        .pStages = &stage,
        .groupCount = 1,
        .pGroups = &group,
        .maxPipelineRayRecursionDepth = 1,
        .pLibraryInterface = &interface,
        .layout = probe.layout,
    };
    probe.pipeline = make_ray_pipeline(gpu, &info);
    VkPipelineLibraryCreateInfoKHR libraries = { TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR),
                                                 .libraryCount = 1, .pLibraries = &probe.pipeline };
    if (from_library) {
        info.flags = info.stageCount = info.groupCount = 0;
        info.pLibraryInfo = &libraries;
        probe.pipeline = make_ray_pipeline(gpu, &info);
    }
    trace_twice(&probe);
}

static void ray_tracing(struct gpu *gpu)
{
    trace(gpu, false);
}

static void ray_library(struct gpu *gpu)
{
    trace(gpu, true);
}

struct worker {
    pthread_t thread;
    struct gpu gpu; /* a copy, with a pool and objects of its own */
};

static void *work(void *argument)
{
    struct gpu *gpu = &((struct worker *)argument)->gpu;
    CHECK(vkCreateCommandPool(gpu->device,
                              &(VkCommandPoolCreateInfo){ TYPE(COMMAND_POOL_CREATE_INFO) }, NULL,
                              &gpu->pool));
    gpu->commands = begin_commands(gpu, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0);
    for (int round = 0; round < ROUNDS; round++)
        plain(gpu);
    CHECK(vkEndCommandBuffer(gpu->commands));
    return NULL;
}

static void threads(struct gpu *gpu)
{
    struct worker *workers = test_alloc(THREADS, sizeof(*workers));
    for (struct worker *w = workers; w < workers + THREADS; w++) {
        w->gpu = *gpu;
        w->gpu.owned_count = 0;
        gpu->slots_used += 2 * ROUNDS;
        if (pthread_create(&w->thread, NULL, work, w) != 0)
            test_fail("cannot start a thread");
    }
    for (struct worker *w = workers; w < workers + THREADS; w++) {
        pthread_join(w->thread, NULL);
        submit(gpu->queue, w->gpu.commands, VK_NULL_HANDLE);
        CHECK(vkQueueWaitIdle(gpu->queue));
        vkDestroyCommandPool(gpu->device, w->gpu.pool, NULL);
        while (w->gpu.owned_count > 0) {
            destroy(&w->gpu, w->gpu.owned[w->gpu.owned_count - 1].handle);
            w->gpu.owned_count--;
        }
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
    { "threads", threads, VULKAN_1(3) },
    { 0 },
};
