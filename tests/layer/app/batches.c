/* Several pipelines in one call. Each argument is one: the generator word of its module, which
 * makes it another request, and then letters. f fails if it must be compiled, e returns early if it
 * fails, and dN derives it from pipeline N. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app.h"

enum { MOST_PIPELINES = 8 };

static VkShaderModule make_module(struct app *app, uint32_t generator)
{
    VkShaderModuleCreateInfo info = { VK_TYPE(SHADER_MODULE_CREATE_INFO) };
    uint32_t *code = test_read_shader("layer-probe.comp", &info.codeSize);
    code[2] = generator;
    info.pCode = code;
    VkShaderModule module;
    VK_CHECK(vkCreateShaderModule(app->gpu.device, &info, NULL, &module));
    GPU_OWN(&app->gpu, ShaderModule, module);
    free(code);
    return module;
}

static VkComputePipelineCreateInfo read_argument(const struct probe *probe, const char *text)
{
    char *letters;
    VkComputePipelineCreateInfo info = probe_pipeline_info(probe, "");
    info.stage.module = make_module(probe->app, (uint32_t)strtoul(text, &letters, 10));
    const char *base = strchr(letters, 'd');
    info.flags =
        VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT |
        (strchr(letters, 'f') ? VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT : 0) |
        (strchr(letters, 'e') ? VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT : 0) |
        (base ? VK_PIPELINE_CREATE_DERIVATIVE_BIT : 0);
    info.basePipelineIndex = base ? base[1] - '0' : -1;
    return info;
}

static void batch(struct app *app)
{
    struct probe probe = probe_layout(app, VK_SHADER_STAGE_COMPUTE_BIT, PROBE_SHAPE);
    VkComputePipelineCreateInfo infos[MOST_PIPELINES];
    uint32_t count = 0;
    for (; count < MOST_PIPELINES && app->arguments[count]; count++)
        infos[count] = read_argument(&probe, app->arguments[count]);
    VkPipeline pipelines[MOST_PIPELINES];
    memset(pipelines, 0xff, sizeof(pipelines));
    const VkResult result =
        vkCreateComputePipelines(app->gpu.device, VK_NULL_HANDLE, count, infos, NULL, pipelines);
    VK_CHECK(result == VK_PIPELINE_COMPILE_REQUIRED ? VK_SUCCESS : result);
    char made[MOST_PIPELINES + 1] = "";
    probe_fill(&probe);
    for (uint32_t i = 0; i < count; i++) {
        made[i] = pipelines[i] ? '+' : '-';
        if (!(probe.pipeline = pipelines[i]))
            continue;
        GPU_OWN(&app->gpu, Pipeline, pipelines[i]);
        NAME(app, PIPELINE, pipelines[i], app->arguments[i]);
        probe_bind(&probe);
        look_twice(&probe);
    }
    printf("made %s %s\n", made, result == VK_SUCCESS ? "all" : "compile-required");
}

const struct scenario batch_scenarios[] = {
    { "pipelines", batch, VULKAN_1(3) },
    { 0 },
};
