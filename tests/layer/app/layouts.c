/* Pipeline layouts that leave the root little room, or none. */
#include <stdio.h>

#include "app.h"

#define COMPUTE VK_PIPELINE_BIND_POINT_COMPUTE

enum { MOST_SETS = 32 };

/* Its shader takes the element and the word from the last 8 bytes of push constants. */
static struct probe make_full_probe(struct app *app, uint32_t set_count)
{
    uint32_t size = app->gpu.limits.maxPushConstantsSize;
    if ((size != 128 && size != 256) || set_count > MOST_SETS)
        test_skip("the driver has %u bytes of push constants and %u sets", size, set_count);
    struct probe probe = probe_layout(app, VK_SHADER_STAGE_COMPUTE_BIT, PROBE_SHAPE);
    VkDescriptorSetLayout sets[MOST_SETS] = { app->results_layout, probe.set_layout };
    for (uint32_t i = 2; i < set_count; i++)
        sets[i] = i == 2 ? make_set_layout(app, SHAPE(VK_DESCRIPTOR_TYPE_SAMPLER, 0)) : sets[2];
    probe.layout = gpu_pipeline_layout(&app->gpu, set_count, sets, 1,
                                       &(VkPushConstantRange){ probe.stage, 0, size });
    VkComputePipelineCreateInfo info =
        probe_pipeline_info(&probe, size == 128 ? ".last-push" : ".last-push-256");
    probe_create_pipeline(&probe, &info);
    probe_fill(&probe);
    return probe;
}

static void push_last(const struct probe *probe, uint32_t element, uint32_t word)
{
    struct app *app = probe->app;
    vkCmdPushConstants(app->commands, probe->layout, probe->stage,
                       app->gpu.limits.maxPushConstantsSize - 8, 8, (uint32_t[]){ element, word });
}

static void full_push(struct app *app)
{
    struct probe probe = make_full_probe(app, 2);
    probe_bind(&probe);
    for (uint32_t word = 13; word <= 14; word++) {
        push_last(&probe, 2, word);
        look(&probe, 0, 0);
    }
}

static void no_room(struct app *app)
{
    struct probe probe = make_full_probe(app, app->gpu.limits.maxBoundDescriptorSets);
    probe_bind(&probe);
    push_last(&probe, 2, 13);
    look(&probe, 0, 0);
}

/* The root of the dispatch in the middle goes where the full layout's last values are. */
static void pushes_survive(struct app *app)
{
    struct probe full = make_full_probe(app, 2);
    push_last(&full, 2, 13);
    struct probe usual = probe_usual(app);
    look(&usual, 0, 1);
    probe_bind(&full);
    look(&full, 0, 0);
}

/* The same, after a push to other bytes through a second layout that is compatible. */
static void compatible_pushes_survive(struct app *app)
{
    struct probe full = make_full_probe(app, 2), compatible = make_full_probe(app, 2);
    push_last(&full, 2, 13);
    vkCmdPushConstants(app->commands, compatible.layout, compatible.stage, 0, 4, &(uint32_t){ 0 });
    struct probe usual = probe_usual(app);
    look(&usual, 0, 1);
    probe_bind(&compatible);
    look(&compatible, 0, 0);
}

/* The layouts agree on set 0 alone, which is bound once. */
static void sets_survive(struct app *app)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    struct probe uniform = probe_make(app, ".uniform", SHAPE(type, 1));
    write_buffer(app, uniform.set, type, 0, make_buffer(app, 64, 700, 0).handle, VK_WHOLE_SIZE);
    struct probe usual = probe_usual(app);
    look(&usual, 2, 13);
    vkCmdBindPipeline(app->commands, COMPUTE, uniform.pipeline);
    vkCmdBindDescriptorSets(app->commands, COMPUTE, uniform.layout, 1, 1, &uniform.set, 0, NULL);
    look(&uniform, 0, 63);
    vkCmdBindDescriptorSets(app->commands, COMPUTE, usual.layout, 1, 1, &usual.set, 0, NULL);
    vkCmdBindPipeline(app->commands, COMPUTE, usual.pipeline);
    look(&usual, 2, 14);
}

/* The layout goes while its set and its push constants are still to be bound again. */
static void layout_destroyed(struct app *app)
{
    struct probe probe = probe_usual(app);
    probe_push(&probe, 2, 14);
    GPU_DESTROY(&app->gpu, probe.layout);
    probe_interrupt(&probe);
    vkCmdDispatch(app->commands, 1, 1, 1);
    gpu_barrier(app->commands);
}

/* Every set is taken, and so are the last push constants, but by another stage. */
static void room_in_between(struct app *app)
{
    struct probe probe = probe_layout(app, VK_SHADER_STAGE_COMPUTE_BIT, PROBE_SHAPE);
    uint32_t count = MIN(app->gpu.limits.maxBoundDescriptorSets, MOST_SETS);
    VkDescriptorSetLayout sets[MOST_SETS] = { app->results_layout, probe.set_layout };
    for (uint32_t i = 2; i < count; i++)
        sets[i] = app->results_layout;
    const VkPushConstantRange ranges[] = {
        { probe.stage, 0, PROBE_PUSH_SIZE },
        { VK_SHADER_STAGE_VERTEX_BIT, 16, app->gpu.limits.maxPushConstantsSize - 16 },
    };
    probe.layout = gpu_pipeline_layout(&app->gpu, count, sets, 2, ranges);
    VkComputePipelineCreateInfo info = probe_pipeline_info(&probe, "");
    probe_create_pipeline(&probe, &info);
    probe_fill(&probe);
    probe_bind(&probe);
    look_twice(&probe);
}

static void list_extensions(struct app *app)
{
    static const char *const names[] = {
        "VK_EXT_descriptor_heap",          "VK_EXT_device_generated_commands",
        "VK_EXT_shader_module_identifier", "VK_KHR_pipeline_binary",
        "VK_KHR_push_descriptor",
    };
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (gpu_has_extension(&app->gpu, names[i]))
            printf("extension %s\n", names[i]);
}

const struct scenario layout_scenarios[] = {
    { "full-push", full_push, VULKAN_1(3) },
    { "full-push-vulkan-1.0", full_push, VULKAN_1(0), .needs.features = FEATURES_FEWEST },
    { "no-room", no_room, VULKAN_1(3) },
    { "pushes-survive", pushes_survive, VULKAN_1(3) },
    { "compatible-pushes-survive", compatible_pushes_survive, VULKAN_1(3) },
    { "sets-survive", sets_survive, VULKAN_1(3) },
    { "layout-destroyed", layout_destroyed, VULKAN_1(3) },
    { "room-in-between", room_in_between, VULKAN_1(3) },
    { "extensions", list_extensions, VULKAN_1(3) },
    { 0 },
};
