/* Work that stands still, or takes long, until input comes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "grid.h"

enum { HOLDING = 254, HELD = 255, HOLDING_GROUPS = 65535, HOLDING_INSTANCES = 1000 };

struct stall {
    struct app *app;
    struct grid compute, graphics;
    VkSemaphore semaphore;
    VkCommandBuffer primary;
    bool has_hold, awaits;
};

static void record_action(struct stall *stall, const char *label, bool draws, bool holds)
{
    struct app *app = stall->app;
    begin_label(app, app->commands, label);
    grid_bind(draws ? &stall->graphics : &stall->compute, holds, 0);
    if (draws)
        vkCmdDraw(app->commands, 3, holds ? HOLDING_INSTANCES : 1, 0, 0);
    else
        vkCmdDispatch(app->commands, holds ? HOLDING_GROUPS : 1, 1, 1);
    end_label(app, app->commands);
    stall->has_hold |= holds;
}

static void submit(struct stall *stall, bool has_commands)
{
    struct app *app = stall->app;
    const VkSemaphoreSubmitInfo wait = { VK_TYPE(SEMAPHORE_SUBMIT_INFO),
                                         .semaphore = stall->semaphore, .value = 1,
                                         .stageMask = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT };
    const VkCommandBufferSubmitInfo commands = { VK_TYPE(COMMAND_BUFFER_SUBMIT_INFO),
                                                 .commandBuffer = app->commands };
    const VkSubmitInfo2 batch = { VK_TYPE(SUBMIT_INFO_2), .waitSemaphoreInfoCount = stall->awaits,
                                  .pWaitSemaphoreInfos = &wait,
                                  .commandBufferInfoCount = has_commands,
                                  .pCommandBufferInfos = &commands };
    if (has_commands) {
        VK_CHECK(vkEndCommandBuffer(app->commands));
        /* Its commands can be proved, so no variant has to be compiled while a shader holds. */
        app->commands = begin_commands(app, VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                       VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    }
    VK_CHECK(vkQueueSubmit2(app->gpu.queue, 1, &batch, VK_NULL_HANDLE));
    stall->awaits = false;
}

static void signal_semaphore(const struct stall *stall)
{
    const VkSemaphoreSignalInfo info = { VK_TYPE(SEMAPHORE_SIGNAL_INFO),
                                         .semaphore = stall->semaphore, .value = 1 };
    VK_CHECK(vkSignalSemaphore(stall->app->gpu.device, &info));
}

static void end_secondary(struct stall *stall)
{
    struct app *app = stall->app;
    VK_CHECK(vkEndCommandBuffer(app->commands));
    vkCmdExecuteCommands(stall->primary, 1, &app->commands);
    app->commands = stall->primary;
}

/* A word with "dispatch" or "draw" in it is that command's label, and holds if it has "held". */
static void take_step(struct stall *stall, const char *step)
{
    struct app *app = stall->app;
    if (strstr(step, "dispatch") || strstr(step, "draw")) {
        record_action(stall, step, strstr(step, "draw"), strstr(step, "held"));
    } else if (strcmp(step, "begin") == 0) {
        grid_begin_rendering(app, 0);
    } else if (strcmp(step, "suspending") == 0) {
        grid_begin_rendering(app, VK_RENDERING_SUSPENDING_BIT);
    } else if (strcmp(step, "resuming") == 0) {
        grid_begin_rendering(app, VK_RENDERING_RESUMING_BIT);
    } else if (strcmp(step, "end") == 0) {
        vkCmdEndRendering(app->commands);
    } else if (strcmp(step, "secondary") == 0) {
        stall->primary = app->commands;
        app->commands = begin_commands(app, VK_COMMAND_BUFFER_LEVEL_SECONDARY, 0);
    } else if (strcmp(step, "execute") == 0) {
        end_secondary(stall);
    } else if (strcmp(step, "simultaneous") == 0) {
        app->commands = begin_commands(app, VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                       VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    } else if (strcmp(step, "await") == 0) {
        stall->awaits = true;
    } else if (strcmp(step, "submit") == 0 || strcmp(step, "submit-nothing") == 0) {
        submit(stall, strcmp(step, "submit") == 0);
    } else if (strcmp(step, "flush") == 0) {
        flush(app);
    } else if (strcmp(step, "pause") == 0) {
        pause_for_input();
    } else if (strcmp(step, "signal") == 0) {
        signal_semaphore(stall);
    } else {
        test_fail("there is no step '%s'", step);
    }
}

/* stall STEP...: then it submits, and says "holding" once a shader does. After a line of input it
 * lets that go, or with an "l" first asks for the device's state. */
static void stall_steps(struct app *app)
{
    struct stall stall = { app, grid_make(app, "layer-hold.comp"),
                           .graphics = grid_make(app, "layer-hold.frag"),
                           .semaphore = make_timeline(app) };
    volatile uint32_t *words = app->results.words;
    VkFence fence = make_fence(app);
    words[HOLDING] = 0;
    for (char **step = app->arguments; *step; step++)
        take_step(&stall, *step);
    submit(&stall, true);
    while (stall.has_hold && !words[HOLDING])
        usleep(1000);
    puts("holding");
    if (getchar() == 'l')
        printf("status %d\n", vkGetFenceStatus(app->gpu.device, fence));
    words[HELD] = 0;
    VK_CHECK(vkQueueWaitIdle(app->gpu.queue));
}

/* toil: frames of three dispatches until input ends. The middle one grows until it takes a second
 * or so. */
static void toil(struct app *app)
{
    enum { ROW = 1 << 15, MOST_GROUPS = 1 << 30 };
    struct grid grid = grid_make(app, "layer-toil.comp");
    for (uint32_t groups = 1; !has_input_ended();) {
        grid_bind(&grid, 0, 0);
        vkCmdDispatch(app->commands, 1, 1, 1);
        vkCmdDispatch(app->commands, MIN(groups, ROW), MAX(groups / ROW, 1), 1);
        vkCmdDispatch(app->commands, 1, 1, 1);
        const double start = test_seconds();
        flush(app);
        groups *= test_seconds() - start < 0.8 && groups < MOST_GROUPS ? 2 : 1;
    }
}

const struct scenario stall_scenarios[] = {
    { "stall", stall_steps, VULKAN_1(3) },
    { "toil", toil, VULKAN_1(3) },
    { 0 },
};
