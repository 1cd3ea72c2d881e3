/* The ways in which commands are recorded and submitted. */
#include <stdio.h>

#include "app.h"

static void indirect(struct app *app)
{
    struct probe probe = probe_usual(app);
    struct buffer arguments = make_buffer(app, 3, 0, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    arguments.words[0] = arguments.words[1] = arguments.words[2] = 1;
    for (uint32_t word = 13; word <= 14; word++) {
        probe_push(&probe, 2, word);
        vkCmdDispatchIndirect(app->commands, arguments.handle, 0);
        gpu_barrier(app->commands);
    }
}

/* It runs twice in a primary, which has a dispatch of its own afterwards. */
static void secondary(struct app *app)
{
    VkCommandBuffer primary = app->commands;
    VkCommandBuffer inner = begin_commands(app, VK_COMMAND_BUFFER_LEVEL_SECONDARY,
                                           VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    NAME(app, COMMAND_BUFFER, (uintptr_t)inner, "inner");
    app->commands = inner;
    struct probe probe = probe_usual(app);
    look_twice(&probe);
    VK_CHECK(vkEndCommandBuffer(inner));
    app->commands = primary;
    begin_label(app, primary, "outer");
    vkCmdExecuteCommands(primary, 2, (VkCommandBuffer[]){ inner, inner });
    end_label(app, primary);
    probe_bind(&probe);
    look(&probe, 0, 0);
}

/* Three times with a wait, and three times without. */
static void resubmitted(struct app *app)
{
    swap_commands(app, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    struct probe probe = probe_usual(app);
    look_twice(&probe);
    VkCommandBuffer commands = swap_commands(app, 0);
    for (int i = 0; i < 6; i++) {
        gpu_submit(app->gpu.queue, commands, VK_NULL_HANDLE);
        if (i < 3)
            VK_CHECK(vkQueueWaitIdle(app->gpu.queue));
    }
}

static void never_submitted(struct app *app)
{
    struct probe probe = probe_usual(app);
    look_twice(&probe);
    app->slots_used = 0;
    VK_CHECK(vkResetCommandBuffer(app->commands, 0));
    VK_CHECK(vkBeginCommandBuffer(
        app->commands, &(VkCommandBufferBeginInfo){ VK_TYPE(COMMAND_BUFFER_BEGIN_INFO) }));
    probe_bind(&probe);
    look(&probe, 2, 13);
}

/* More of them than get a full output, with the fault in the last. */
static void many_buffers(struct app *app)
{
    enum { COUNT = 2000 };
    static VkCommandBuffer all[COUNT];
    struct probe probe = probe_usual(app);
    for (size_t i = 0; i < COUNT; i++) {
        app->slots_used = 0;
        probe_bind(&probe);
        look(&probe, 2, 13);
        if (i == COUNT - 1)
            look(&probe, 2, 14);
        all[i] = swap_commands(app, 0);
    }
    VkSubmitInfo info = { VK_TYPE(SUBMIT_INFO), .commandBufferCount = COUNT,
                          .pCommandBuffers = all };
    VK_CHECK(vkQueueSubmit(app->gpu.queue, 1, &info, VK_NULL_HANDLE));
}

static void two_devices(struct app *app)
{
    struct app *other = app_open(&app->needs);
    struct probe first = probe_usual(app), second = probe_usual(other);
    look_twice(&first);
    look(&second, 4, 0);
    look(&second, 3, 0);
    app_print_results(other);
    app_close(other);
}

static void signal_and_wait(struct app *app, VkSemaphore semaphore, uint64_t first, uint64_t last)
{
    VkSemaphoreSignalInfo signal = { VK_TYPE(SEMAPHORE_SIGNAL_INFO), .semaphore = semaphore,
                                     .value = first };
    VK_CHECK(vkSignalSemaphore(app->gpu.device, &signal));
    VkSemaphoreWaitInfo wait = { VK_TYPE(SEMAPHORE_WAIT_INFO), .semaphoreCount = 1,
                                 .pSemaphores = &semaphore, .pValues = &last };
    VK_CHECK(vkWaitSemaphores(app->gpu.device, &wait, UINT64_MAX));
}

static void submit_on_timeline(VkQueue queue, VkCommandBuffer commands, VkSemaphore semaphore,
                               uint64_t after)
{
    VkSemaphoreSubmitInfo wait = {
        VK_TYPE(SEMAPHORE_SUBMIT_INFO),
        .semaphore = semaphore,
        .value = after,
        .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
    };
    VkSemaphoreSubmitInfo signal = wait;
    signal.value++;
    signal.stageMask = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT;
    VkSubmitInfo2 info = {
        VK_TYPE(SUBMIT_INFO_2),
        .waitSemaphoreInfoCount = 1,
        .pWaitSemaphoreInfos = &wait,
        .commandBufferInfoCount = 1,
        .pCommandBufferInfos = &(VkCommandBufferSubmitInfo){ VK_TYPE(COMMAND_BUFFER_SUBMIT_INFO),
                                                             .commandBuffer = commands },
        .signalSemaphoreInfoCount = 1,
        .pSignalSemaphoreInfos = &signal,
    };
    VK_CHECK(vkQueueSubmit2(queue, 1, &info, VK_NULL_HANDLE));
}

/* Both submissions wait for a signal that comes later. With two
 * queues the later work is submitted first. */
static void timeline(struct app *app)
{
    VkSemaphore semaphore = make_timeline(app);
    struct probe probe = probe_usual(app);
    look(&probe, 2, 13);
    VkCommandBuffer first = swap_commands(app, 0);
    probe_bind(&probe);
    look(&probe, 2, 14);
    VkCommandBuffer second = swap_commands(app, 0);

    if (app->gpu.second_queue != app->gpu.queue)
        submit_on_timeline(app->gpu.second_queue, second, semaphore, 2);
    submit_on_timeline(app->gpu.queue, first, semaphore, 1);
    if (app->gpu.second_queue == app->gpu.queue)
        submit_on_timeline(app->gpu.queue, second, semaphore, 2);
    puts("submitted");
    signal_and_wait(app, semaphore, 1, 3);
    puts("finished");
    VK_CHECK(vkQueueWaitIdle(app->gpu.second_queue));
}

/* The work reads a buffer that is made while it waits. */
static void late_buffer(struct app *app)
{
    VkSemaphore semaphore = make_timeline(app);
    struct probe probe = probe_make(app, ".pointer", SHAPE(STORAGE, 1));
    struct buffer pointer = make_buffer(app, 2, 0, 0);
    write_buffer(app, probe.set, STORAGE, 0, pointer.handle, VK_WHOLE_SIZE);
    probe_bind(&probe);
    look(&probe, 0, 0);
    submit_on_timeline(app->gpu.queue, swap_commands(app, 0), semaphore, 1);
    *(VkDeviceAddress *)(void *)pointer.words = make_buffer(app, 1, 800, 0).address;
    signal_and_wait(app, semaphore, 1, 2);
}

/* Each frame is submitted before the one before it may start. */
static void never_idle(struct app *app)
{
    enum { FRAMES = 6 };
    VkSemaphore semaphore = make_timeline(app);
    swap_commands(app, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    struct probe probe = probe_usual(app);
    look_twice(&probe);
    VkCommandBuffer commands = swap_commands(app, 0);
    submit_on_timeline(app->gpu.queue, commands, semaphore, 1);
    for (uint64_t frame = 1; frame <= FRAMES; frame++) {
        if (frame < FRAMES)
            submit_on_timeline(app->gpu.queue, commands, semaphore, 2 * frame + 1);
        signal_and_wait(app, semaphore, 2 * frame - 1, 2 * frame);
        printf("frame %d\n", (int)frame);
    }
}

/* It learns of the end by polling alone. */
static void polled(struct app *app)
{
    struct probe probe = probe_usual(app);
    look_twice(&probe);
    VkFence fence = make_fence(app);
    gpu_submit(app->gpu.queue, swap_commands(app, 0), fence);
    while (vkGetFenceStatus(app->gpu.device, fence) == VK_NOT_READY)
        continue;
    puts("finished");
}

/* Two writes with no barrier between them, which a validation layer has to notice. */
static void hazard(struct app *app)
{
    for (uint32_t i = 0; i < 2; i++)
        vkCmdFillBuffer(app->commands, app->results.handle, 0, 4, i);
}

const struct scenario command_scenarios[] = {
    { "dispatch-indirect", indirect, VULKAN_1(3) },
    { "secondary", secondary, VULKAN_1(3) },
    { "resubmitted", resubmitted, VULKAN_1(3) },
    { "never-submitted", never_submitted, VULKAN_1(3) },
    { "many-buffers", many_buffers, VULKAN_1(3) },
    { "two-devices", two_devices, VULKAN_1(3) },
    { "timeline", timeline, VULKAN_1(3) },
    { "late-buffer", late_buffer, VULKAN_1(3) },
    { "never-idle", never_idle, VULKAN_1(3) },
    { "polled", polled, VULKAN_1(3) },
    { "hazard", hazard, VULKAN_1(3) },
    { 0 },
};
