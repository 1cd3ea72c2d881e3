/* diverge-1.N STEP: a dispatch of layer-diverge.spvasm, on a device of that version. */
#include <stdlib.h>

#include "app.h"

static void diverge(struct app *app)
{
    struct probe probe = probe_layout(app, VK_SHADER_STAGE_COMPUTE_BIT, PROBE_SHAPE);
    const VkComputePipelineCreateInfo info = {
        VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .stage = gpu_read_stage(&app->gpu, probe.stage, "layer-diverge.spvasm"),
        .layout = probe.layout,
    };
    probe_create_pipeline(&probe, &info);
    probe_fill(&probe);
    probe_bind(&probe);
    look(&probe, (uint32_t)strtoul(app->arguments[0], NULL, 10), 0);
    app->slots_used = 2;
}

const struct scenario divergence_scenarios[] = {
    { "diverge-1.0", diverge, VULKAN_1(0), .needs.features = FEATURES_FEWEST },
    { "diverge-1.1", diverge, VULKAN_1(1), .needs.features = FEATURES_FEWEST },
    { 0 },
};
