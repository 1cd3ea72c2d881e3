/* What reports say, and the ways in which a program can end before it has heard them. */
#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app.h"

static void look_under_label(const struct probe *probe, const char *text, uint32_t word)
{
    struct app *app = probe->app;
    begin_label(app, app->commands, text);
    look(probe, 2, word);
    end_label(app, app->commands);
}

static struct probe make_named_probe(struct app *app)
{
    struct probe probe = probe_layout(app, VK_SHADER_STAGE_COMPUTE_BIT, PROBE_SHAPE);
    VkComputePipelineCreateInfo info = probe_pipeline_info(&probe, "");
    NAME(app, SHADER_MODULE, info.stage.module, "probe module");
    probe_create_pipeline(&probe, &info);
    probe_fill(&probe);
    struct buffer lights = make_buffer(app, 14, 300, 0);
    write_buffer(app, probe.set, STORAGE, 2, lights.handle, VK_WHOLE_SIZE);
    NAME(app, BUFFER, lights.handle, "lights");
    NAME(app, PIPELINE, probe.pipeline, "probe pipeline");
    NAME(app, DESCRIPTOR_SET, probe.set, "probe set");
    NAME(app, COMMAND_BUFFER, (uintptr_t)app->commands, "frame commands");
    NAME(app, QUEUE, (uintptr_t)app->gpu.queue, "main queue");
    probe_bind(&probe);
    return probe;
}

static void named(struct app *app)
{
    struct probe probe = make_named_probe(app);
    begin_label(app, app->commands, "frame");
    look_under_label(&probe, "shadows", 13);
    look_under_label(&probe, "lighting", 14);
    look_under_label(&probe, "bloom", 15);
    end_label(app, app->commands);
}

static void named_clean(struct app *app)
{
    struct probe probe = make_named_probe(app);
    look(&probe, 2, 13);
}

static void printing(struct app *app)
{
    struct probe probe = probe_make(app, ".printf", PROBE_SHAPE);
    probe_fill(&probe);
    probe_bind(&probe);
    look(&probe, 0, 1);
    look(&probe, 0, 1);
}

static void end_now(void)
{
    _Exit(EXIT_SUCCESS);
}

/* A late handler stands for one of the driver's, after which nothing can run. */
static void exit_at_once(struct app *app)
{
    submit_a_fault(app);
    if (asked_for(app, "late-handler") && atexit(end_now) != 0)
        test_fail("there is no room for an exit handler");
    exit(EXIT_SUCCESS);
}

/* The end of the instance unloads the driver, under a thread of the leaked device's that may not be
 * back asleep yet. The layer has to see to its own threads. */
static void keep_driver_loaded(void)
{
    struct link_map *library;
    if (dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, &library) != 0)
        test_fail("%s", dlerror());
    for (; library; library = library->l_next)
        if (!strstr(library->l_name, "VkLayer_spvd"))
            dlopen(library->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/* With an argument it first waits for its work, as the layer does for it. Otherwise a driver may
 * crash, some of the time, in the work that it is still doing. */
static void leak_device(struct app *app)
{
    submit_a_fault(app);
    if (app->arguments[0])
        VK_CHECK(vkQueueWaitIdle(app->gpu.queue));
    keep_driver_loaded();
    vkDestroyInstance(app->gpu.instance, NULL);
    _Exit(EXIT_SUCCESS);
}

static void killed(struct app *app)
{
    submit_a_fault(app);
    VK_CHECK(vkQueueWaitIdle(app->gpu.queue));
    raise(SIGKILL);
}

static void lost(struct app *app)
{
    submit_a_fault(app);
    printf("waited %d\n", vkDeviceWaitIdle(app->gpu.device));
    _Exit(EXIT_SUCCESS);
}

/* Waits for a line of input between its first shader and two more. */
static void paused(struct app *app)
{
    struct probe probe = probe_usual(app);
    look_twice(&probe);
    pause_for_input();
    probe_make(app, ".uniform", SHAPE(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1));
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    probe = probe_make(app, ".image", SHAPE(type, 1));
    write_image(app, probe.set, 0, type, make_image(app, VK_FORMAT_R32_UINT, 101).view,
                make_sampler(app));
    probe_bind(&probe);
    look(&probe, 0, 1);
}

static void bad_formats(struct app *app)
{
    const VkComputePipelineCreateInfo info = {
        VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .stage = gpu_read_stage(&app->gpu, VK_SHADER_STAGE_COMPUTE_BIT, "layer-formats.comp"),
        .layout = gpu_pipeline_layout(&app->gpu, 0, NULL, 0, NULL),
    };
    for (int i = 0; i < 2; i++)
        vkCmdBindPipeline(app->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                          gpu_compute_pipeline(&app->gpu, &info));
    vkCmdDispatch(app->commands, 1, 1, 1);
}

const struct scenario report_scenarios[] = {
    { "bad-formats", bad_formats, VULKAN_1(3) },
    { "named", named, VULKAN_1(3) },
    { "named-clean", named_clean, VULKAN_1(3) },
    { "printf", printing, VULKAN_1(3) },
    { "exit-at-once", exit_at_once, VULKAN_1(3) },
    { "killed", killed, VULKAN_1(3) },
    { "lost", lost, VULKAN_1(3) },
    { "paused", paused, VULKAN_1(3) },
    { "leak-device", leak_device, VULKAN_1(3) },
    { 0 },
};
