/* What reports say, and the ways in which a program can end before it has heard them. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "app.h"

static void look_under_label(const struct probe *probe, const char *text, uint32_t word)
{
    struct gpu *gpu = probe->gpu;
    CALL(gpu, vkCmdBeginDebugUtilsLabelEXT, gpu->commands,
         &(VkDebugUtilsLabelEXT){ TYPE(DEBUG_UTILS_LABEL_EXT), .pLabelName = text });
    look(probe, 2, word);
    CALL(gpu, vkCmdEndDebugUtilsLabelEXT, gpu->commands);
}

static struct probe make_named_probe(struct gpu *gpu)
{
    struct probe probe = probe_layout(gpu, VK_SHADER_STAGE_COMPUTE_BIT, PROBE_SHAPE);
    VkComputePipelineCreateInfo info = probe_pipeline_info(&probe, "");
    NAME(gpu, SHADER_MODULE, info.stage.module, "probe module");
    probe_create_pipeline(&probe, &info);
    probe_fill(&probe);
    struct buffer lights = make_buffer(gpu, 14, 300, 0);
    write_buffer(gpu, probe.set, STORAGE, 2, lights.handle, VK_WHOLE_SIZE);
    NAME(gpu, BUFFER, lights.handle, "lights");
    NAME(gpu, PIPELINE, probe.pipeline, "probe pipeline");
    NAME(gpu, DESCRIPTOR_SET, probe.set, "probe set");
    NAME(gpu, COMMAND_BUFFER, (uintptr_t)gpu->commands, "frame commands");
    NAME(gpu, QUEUE, (uintptr_t)gpu->queue, "main queue");
    probe_bind(&probe);
    return probe;
}

static void named(struct gpu *gpu)
{
    struct probe probe = make_named_probe(gpu);
    CALL(gpu, vkCmdBeginDebugUtilsLabelEXT, gpu->commands,
         &(VkDebugUtilsLabelEXT){ TYPE(DEBUG_UTILS_LABEL_EXT), .pLabelName = "frame" });
    look_under_label(&probe, "shadows", 13);
    look_under_label(&probe, "lighting", 14);
    look_under_label(&probe, "bloom", 15);
    CALL(gpu, vkCmdEndDebugUtilsLabelEXT, gpu->commands);
}

static void named_clean(struct gpu *gpu)
{
    struct probe probe = make_named_probe(gpu);
    look(&probe, 2, 13);
}

static void printing(struct gpu *gpu)
{
    struct probe probe = probe_make(gpu, ".printf", PROBE_SHAPE);
    probe_fill(&probe);
    probe_bind(&probe);
    look(&probe, 0, 1);
    look(&probe, 0, 1);
}

static void submit_a_fault(struct gpu *gpu)
{
    struct probe probe = probe_usual(gpu);
    look_twice(&probe);
    CHECK(vkEndCommandBuffer(gpu->commands));
    submit(gpu->queue, gpu->commands, VK_NULL_HANDLE);
}

static void exit_at_once(struct gpu *gpu)
{
    submit_a_fault(gpu);
    exit(EXIT_SUCCESS);
}

static void leak_device(struct gpu *gpu)
{
    submit_a_fault(gpu);
    vkDestroyInstance(gpu->instance, NULL);
    _Exit(EXIT_SUCCESS);
}

static void killed(struct gpu *gpu)
{
    submit_a_fault(gpu);
    CHECK(vkQueueWaitIdle(gpu->queue));
    raise(SIGKILL);
}

static void lost(struct gpu *gpu)
{
    submit_a_fault(gpu);
    printf("waited %d\n", vkDeviceWaitIdle(gpu->device));
    _Exit(EXIT_SUCCESS);
}

/* Waits for a line of input between its first shader and two more. */
static void paused(struct gpu *gpu)
{
    struct probe probe = probe_usual(gpu);
    look_twice(&probe);
    puts("paused");
    if (getchar() == EOF)
        test_fail("no input came");
    probe_make(gpu, ".uniform", SHAPE(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1));
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    probe = probe_make(gpu, ".image", SHAPE(type, 1));
    write_image(gpu, probe.set, 0, type, make_image(gpu, VK_FORMAT_R32_UINT, 101).view,
                make_sampler(gpu));
    probe_bind(&probe);
    look(&probe, 0, 1);
}

const struct scenario report_scenarios[] = {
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
