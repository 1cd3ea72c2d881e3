/* The ways in which commands are recorded and submitted. */
#include <stdio.h>

#include "app.h"

#define PRIMARY VK_COMMAND_BUFFER_LEVEL_PRIMARY

/* Returns the recorded one, and puts a new one in its place. */
static VkCommandBuffer swap_commands(struct gpu *gpu, VkCommandBufferUsageFlags next_usage)
{
    VkCommandBuffer recorded = gpu->commands;
    CHECK(vkEndCommandBuffer(recorded));
    gpu->commands = begin_commands(gpu, PRIMARY, next_usage);
    return recorded;
}

static void indirect(struct gpu *gpu)
{
    struct probe probe = probe_usual(gpu);
    struct buffer arguments = make_buffer(gpu, 3, 0, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    arguments.words[0] = arguments.words[1] = arguments.words[2] = 1;
    for (uint32_t word = 13; word <= 14; word++) {
        probe_push(&probe, 2, word);
        vkCmdDispatchIndirect(gpu->commands, arguments.handle, 0);
        barrier(gpu->commands);
    }
}

/* It runs twice in a primary, which has a dispatch of its own afterwards. */
static void secondary(struct gpu *gpu)
{
    VkCommandBuffer primary = gpu->commands;
    VkCommandBuffer inner = begin_commands(gpu, VK_COMMAND_BUFFER_LEVEL_SECONDARY,
                                           VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    NAME(gpu, COMMAND_BUFFER, (uintptr_t)inner, "inner");
    gpu->commands = inner;
    struct probe probe = probe_usual(gpu);
    look_twice(&probe);
    CHECK(vkEndCommandBuffer(inner));
    gpu->commands = primary;
    CALL(gpu, vkCmdBeginDebugUtilsLabelEXT, primary,
         &(VkDebugUtilsLabelEXT){ TYPE(DEBUG_UTILS_LABEL_EXT), .pLabelName = "outer" });
    vkCmdExecuteCommands(primary, 2, (VkCommandBuffer[]){ inner, inner });
    CALL(gpu, vkCmdEndDebugUtilsLabelEXT, primary);
    probe_bind(&probe);
    look(&probe, 0, 0);
}

/* Three times with a wait, and three times without. */
static void resubmitted(struct gpu *gpu)
{
    swap_commands(gpu, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    struct probe probe = probe_usual(gpu);
    look_twice(&probe);
    VkCommandBuffer commands = swap_commands(gpu, 0);
    for (int i = 0; i < 6; i++) {
        submit(gpu->queue, commands, VK_NULL_HANDLE);
        if (i < 3)
            CHECK(vkQueueWaitIdle(gpu->queue));
    }
}

static void never_submitted(struct gpu *gpu)
{
    struct probe probe = probe_usual(gpu);
    look_twice(&probe);
    gpu->slots_used = 0;
    CHECK(vkResetCommandBuffer(gpu->commands, 0));
    CHECK(vkBeginCommandBuffer(gpu->commands,
                               &(VkCommandBufferBeginInfo){ TYPE(COMMAND_BUFFER_BEGIN_INFO) }));
    probe_bind(&probe);
    look(&probe, 2, 13);
}

/* More of them than get a full output, with the fault in the last. */
static void many_buffers(struct gpu *gpu)
{
    enum { COUNT = 2000 };
    static VkCommandBuffer all[COUNT];
    struct probe probe = probe_usual(gpu);
    for (size_t i = 0; i < COUNT; i++) {
        gpu->slots_used = 0;
        probe_bind(&probe);
        look(&probe, 2, 13);
        if (i == COUNT - 1)
            look(&probe, 2, 14);
        all[i] = swap_commands(gpu, 0);
    }
    VkSubmitInfo info = { TYPE(SUBMIT_INFO), .commandBufferCount = COUNT, .pCommandBuffers = all };
    CHECK(vkQueueSubmit(gpu->queue, 1, &info, VK_NULL_HANDLE));
}

static void two_devices(struct gpu *gpu)
{
    struct gpu *other = gpu_open(&gpu->needs);
    struct probe first = probe_usual(gpu), second = probe_usual(other);
    look_twice(&first);
    look(&second, 4, 0);
    look(&second, 3, 0);
    gpu_print_results(other);
    gpu_close(other);
}

static VkSemaphore make_timeline(struct gpu *gpu)
{
    VkSemaphoreTypeCreateInfo type = { TYPE(SEMAPHORE_TYPE_CREATE_INFO),
                                       .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE };
    VkSemaphoreCreateInfo info = { TYPE(SEMAPHORE_CREATE_INFO), .pNext = &type };
    VkSemaphore semaphore;
    CHECK(vkCreateSemaphore(gpu->device, &info, NULL, &semaphore));
    OWN(gpu, SEMAPHORE, semaphore);
    return semaphore;
}

static void signal_and_wait(struct gpu *gpu, VkSemaphore semaphore, uint64_t first, uint64_t last)
{
    VkSemaphoreSignalInfo signal = { TYPE(SEMAPHORE_SIGNAL_INFO), .semaphore = semaphore,
                                     .value = first };
    CHECK(vkSignalSemaphore(gpu->device, &signal));
    VkSemaphoreWaitInfo wait = { TYPE(SEMAPHORE_WAIT_INFO), .semaphoreCount = 1,
                                 .pSemaphores = &semaphore, .pValues = &last };
    CHECK(vkWaitSemaphores(gpu->device, &wait, UINT64_MAX));
}

static void submit_on_timeline(VkQueue queue, VkCommandBuffer commands, VkSemaphore semaphore,
                               uint64_t after)
{
    VkSemaphoreSubmitInfo wait = {
        TYPE(SEMAPHORE_SUBMIT_INFO),
        .semaphore = semaphore,
        .value = after,
        .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
    };
    VkSemaphoreSubmitInfo signal = wait;
    signal.value++;
    signal.stageMask = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT;
    VkSubmitInfo2 info = {
        TYPE(SUBMIT_INFO_2),
        .waitSemaphoreInfoCount = 1,
        .pWaitSemaphoreInfos = &wait,
        .commandBufferInfoCount = 1,
        .pCommandBufferInfos = &(VkCommandBufferSubmitInfo){ TYPE(COMMAND_BUFFER_SUBMIT_INFO),
                                                             .commandBuffer = commands },
        .signalSemaphoreInfoCount = 1,
        .pSignalSemaphoreInfos = &signal,
    };
    CHECK(vkQueueSubmit2(queue, 1, &info, VK_NULL_HANDLE));
}

/* Both submissions wait for a signal that comes later. With two
 * queues the later work is submitted first. */
static void timeline(struct gpu *gpu)
{
    VkSemaphore semaphore = make_timeline(gpu);
    struct probe probe = probe_usual(gpu);
    look(&probe, 2, 13);
    VkCommandBuffer first = swap_commands(gpu, 0);
    probe_bind(&probe);
    look(&probe, 2, 14);
    VkCommandBuffer second = swap_commands(gpu, 0);

    if (gpu->second_queue != gpu->queue)
        submit_on_timeline(gpu->second_queue, second, semaphore, 2);
    submit_on_timeline(gpu->queue, first, semaphore, 1);
    if (gpu->second_queue == gpu->queue)
        submit_on_timeline(gpu->queue, second, semaphore, 2);
    puts("submitted");
    signal_and_wait(gpu, semaphore, 1, 3);
    puts("finished");
    CHECK(vkQueueWaitIdle(gpu->second_queue));
}

/* The work reads a buffer that is made while it waits. */
static void late_buffer(struct gpu *gpu)
{
    VkSemaphore semaphore = make_timeline(gpu);
    struct probe probe = probe_make(gpu, ".pointer", SHAPE(STORAGE, 1));
    struct buffer pointer = make_buffer(gpu, 2, 0, 0);
    write_buffer(gpu, probe.set, STORAGE, 0, pointer.handle, VK_WHOLE_SIZE);
    probe_bind(&probe);
    look(&probe, 0, 0);
    submit_on_timeline(gpu->queue, swap_commands(gpu, 0), semaphore, 1);
    *(VkDeviceAddress *)(void *)pointer.words = make_buffer(gpu, 1, 800, 0).address;
    signal_and_wait(gpu, semaphore, 1, 2);
}

/* Each frame is submitted before the one before it may start. */
static void never_idle(struct gpu *gpu)
{
    enum { FRAMES = 6 };
    VkSemaphore semaphore = make_timeline(gpu);
    swap_commands(gpu, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    struct probe probe = probe_usual(gpu);
    look_twice(&probe);
    VkCommandBuffer commands = swap_commands(gpu, 0);
    submit_on_timeline(gpu->queue, commands, semaphore, 1);
    for (uint64_t frame = 1; frame <= FRAMES; frame++) {
        if (frame < FRAMES)
            submit_on_timeline(gpu->queue, commands, semaphore, 2 * frame + 1);
        signal_and_wait(gpu, semaphore, 2 * frame - 1, 2 * frame);
        printf("frame %d\n", (int)frame);
    }
}

/* It learns of the end by polling alone. */
static void polled(struct gpu *gpu)
{
    struct probe probe = probe_usual(gpu);
    look_twice(&probe);
    VkFence fence = make_fence(gpu);
    submit(gpu->queue, swap_commands(gpu, 0), fence);
    while (vkGetFenceStatus(gpu->device, fence) == VK_NOT_READY)
        continue;
    puts("finished");
}

/* Two writes with no barrier between them, which a validation layer has to notice. */
static void hazard(struct gpu *gpu)
{
    for (uint32_t i = 0; i < 2; i++)
        vkCmdFillBuffer(gpu->commands, gpu->results.handle, 0, 4, i);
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
