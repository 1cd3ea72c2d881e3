/* The ways to make a pipeline without giving its SPIR-V. */
#include <stdio.h>

#include "app.h"

#define COMPILE_REQUIRED VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT

/* As a program does: it tries the identifier of a module that is cached, and else the module. */
static void by_identifier(struct app *app)
{
    struct probe probe = probe_layout(app, VK_SHADER_STAGE_COMPUTE_BIT, PROBE_SHAPE);
    const VkComputePipelineCreateInfo whole = probe_pipeline_info(&probe, "");
    VkShaderModuleIdentifierEXT identifier = { VK_TYPE(SHADER_MODULE_IDENTIFIER_EXT) };
    GPU_CALL(&app->gpu, vkGetShaderModuleIdentifierEXT, app->gpu.device, whole.stage.module,
             &identifier);
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT named = {
        VK_TYPE(PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT), NULL,
        identifier.identifierSize, identifier.identifier
    };
    VkComputePipelineCreateInfo info = whole;
    info.flags = COMPILE_REQUIRED;
    info.stage.module = VK_NULL_HANDLE;
    info.stage.pNext = &named;
    probe_create_pipeline(&probe, &whole);
    VkPipeline cached;
    printf("status %d\n",
           vkCreateComputePipelines(app->gpu.device, VK_NULL_HANDLE, 1, &info, NULL, &cached));
    vkDestroyPipeline(app->gpu.device, cached, NULL);
    probe_fill(&probe);
    probe_bind(&probe);
    look_twice(&probe);
}

#ifdef VK_KHR_pipeline_binary
static void print_global_key(const struct gpu *gpu)
{
    VkPipelineBinaryKeyKHR key = { VK_TYPE(PIPELINE_BINARY_KEY_KHR) };
    VK_MUST(GPU_CALL(gpu, vkGetPipelineKeyKHR, gpu->device, NULL, &key));
    printf("key ");
    for (uint32_t i = 0; i < key.keySize; i++)
        printf("%02x", key.key[i]);
    printf("\n");
}

/* The captured pipeline reads out of bounds, and the one from its binaries does not. */
static void by_binaries(struct app *app)
{
    enum { MOST = 8 };
    struct gpu *gpu = &app->gpu;
    struct probe probe = probe_layout(app, VK_SHADER_STAGE_COMPUTE_BIT, PROBE_SHAPE);
    VkComputePipelineCreateInfo info = probe_pipeline_info(&probe, "");
    const VkPipelineCreateFlags2CreateInfo flags = { VK_TYPE(PIPELINE_CREATE_FLAGS_2_CREATE_INFO),
                                                     NULL,
                                                     VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR };
    info.pNext = &flags;
    print_global_key(gpu);
    probe_create_pipeline(&probe, &info);
    probe_fill(&probe);
    probe_bind(&probe);
    look(&probe, 2, 14);

    VkPipelineBinaryKHR binaries[MOST];
    VkPipelineBinaryHandlesInfoKHR made = { VK_TYPE(PIPELINE_BINARY_HANDLES_INFO_KHR), NULL, MOST,
                                            binaries };
    const VkPipelineBinaryCreateInfoKHR asked = { VK_TYPE(PIPELINE_BINARY_CREATE_INFO_KHR),
                                                  .pipeline = probe.pipeline };
    const VkReleaseCapturedPipelineDataInfoKHR captured = {
        VK_TYPE(RELEASE_CAPTURED_PIPELINE_DATA_INFO_KHR), .pipeline = probe.pipeline
    };
    VK_MUST(GPU_CALL(gpu, vkCreatePipelineBinariesKHR, gpu->device, &asked, NULL, &made));
    VK_MUST(GPU_CALL(gpu, vkReleaseCapturedPipelineDataKHR, gpu->device, &captured, NULL));
    for (uint32_t i = 0; i < made.pipelineBinaryCount; i++)
        GPU_OWN(gpu, PipelineBinaryKHR, binaries[i]);
    const VkPipelineBinaryInfoKHR given = { VK_TYPE(PIPELINE_BINARY_INFO_KHR), NULL,
                                            made.pipelineBinaryCount, binaries };
    info.pNext = &given;
    info.stage.module = VK_NULL_HANDLE;
    probe_create_pipeline(&probe, &info);
    probe_bind(&probe);
    look(&probe, 2, 13);
}
#else
#define by_binaries NULL
#endif

const struct scenario shortcut_scenarios[] = {
    { "by-identifier", by_identifier, VULKAN_1(3),
      .needs.extensions = { "VK_EXT_shader_module_identifier" } },
    { "by-binaries", by_binaries, VULKAN_1(4), .needs.extensions = { "VK_KHR_pipeline_binary" } },
    { 0 },
};
