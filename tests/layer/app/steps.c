#include "steps.h"

#include <stdio.h>
#include <stdlib.h>

static void begin(struct stream *stream, VkCommandBufferLevel level)
{
    stream->commands = begin_commands(stream->app, level, 0);
}

/* The numbers are the source's stages and accesses, and the destination's. */
static bool record_dependency(const struct stream *stream)
{
    const uint32_t *n = stream->n;
    const VkMemoryBarrier all = { VK_TYPE(MEMORY_BARRIER), .srcAccessMask = n[1],
                                  .dstAccessMask = n[3] };
    const VkMemoryBarrier2 all2 = { VK_TYPE(MEMORY_BARRIER_2), NULL, n[0], n[1], n[2], n[3] };
    if (is_step(stream, "barrier"))
        vkCmdPipelineBarrier(stream->commands, n[0], n[2], 0, 1, &all, 0, NULL, 0, NULL);
    else if (is_step(stream, "barrier2"))
        vkCmdPipelineBarrier2(stream->commands, &(VkDependencyInfo){ VK_TYPE(DEPENDENCY_INFO),
                                                                     .memoryBarrierCount = 1,
                                                                     .pMemoryBarriers = &all2 });
    else if (is_step(stream, "set"))
        vkCmdSetEvent(stream->commands, stream->event, n[0]);
    else if (is_step(stream, "wait"))
        vkCmdWaitEvents(stream->commands, 1, &stream->event, n[0], n[2], 1, &all, 0, NULL, 0, NULL);
    else
        return false;
    return true;
}

/* The numbers are the timeline's value to signal, that to wait for, and the stages that wait. */
static void submit(const struct stream *stream)
{
    const uint64_t signalled = stream->n[0], awaited = stream->n[1];
    const VkTimelineSemaphoreSubmitInfo values = { VK_TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO),
                                                   NULL,
                                                   awaited > 0,
                                                   &awaited,
                                                   signalled > 0,
                                                   &signalled };
    const VkSubmitInfo batch = { VK_TYPE(SUBMIT_INFO), &values,       awaited > 0,
                                 &stream->timeline,    &stream->n[2], 1,
                                 &stream->submitted,   signalled > 0, &stream->timeline };
    VK_MUST(vkQueueSubmit(stream->queue, 1, &batch, VK_NULL_HANDLE));
}

static void end_and_submit(struct stream *stream)
{
    VK_MUST(vkEndCommandBuffer(stream->submitted = stream->commands));
    submit(stream);
    begin(stream, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
}

static void steer(struct stream *stream)
{
    const struct gpu *gpu = &stream->app->gpu;
    if (is_step(stream, "submit")) {
        end_and_submit(stream);
    } else if (is_step(stream, "resubmit")) {
        submit(stream);
    } else if (is_step(stream, "idle")) {
        VK_MUST(vkQueueWaitIdle(stream->queue));
    } else if (is_step(stream, "await")) {
        const VkSemaphoreWaitInfo wait = {
            VK_TYPE(SEMAPHORE_WAIT_INFO), NULL, 0, 1, &stream->timeline, &(uint64_t){ stream->n[0] }
        };
        VK_MUST(vkWaitSemaphores(gpu->device, &wait, UINT64_MAX));
    } else if (is_step(stream, "second-queue")) {
        stream->queue = gpu->second_queue;
    } else if (is_step(stream, "secondary")) {
        stream->primary = stream->commands;
        begin(stream, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    } else if (is_step(stream, "execute")) {
        VK_MUST(vkEndCommandBuffer(stream->commands));
        vkCmdExecuteCommands(stream->primary, 1, &stream->commands);
        stream->commands = stream->primary;
    } else {
        test_fail("there is no step '%s'", stream->name);
    }
}

static void take_step(struct stream *stream, const char *step, size_t index,
                      bool (*record)(struct stream *stream))
{
    const char *rest = step + strcspn(step, ":");
    char label[24];
    snprintf(stream->name, sizeof(stream->name), "%.*s", (int)(rest - step), step);
    for (size_t i = 0; i < MOST_NUMBERS; i++)
        stream->n[i] = *rest ? (uint32_t)strtoul(rest + 1, (char **)&rest, 10) : 0;
    snprintf(label, sizeof(label), "%zu", index);
    begin_label(stream->app, stream->commands, label);
    const bool is_recorded = record(stream) || record_dependency(stream);
    end_label(stream->app, stream->commands);
    if (!is_recorded)
        steer(stream);
}

void take_steps(struct stream *stream, char *const *steps, bool (*record)(struct stream *stream))
{
    struct app *app = stream->app;
    const VkEventCreateInfo event = { VK_TYPE(EVENT_CREATE_INFO), .flags = 0 };
    stream->timeline = make_timeline(app);
    GPU_CREATE(&app->gpu, Event, &event, &stream->event);
    stream->queue = app->gpu.queue;
    begin(stream, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    for (size_t i = 0; steps[i]; i++)
        take_step(stream, steps[i], i, record);
    memset(stream->n, 0, sizeof(stream->n));
    end_and_submit(stream);
    VK_MUST(vkDeviceWaitIdle(app->gpu.device));
}
