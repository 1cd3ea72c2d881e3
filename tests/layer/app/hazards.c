/* steps STEP...: a stream of commands, each written NAME:NUMBER:..., and labelled with its index.
 * A part is 16 words: parts 0 to 3 are one buffer, and 4 to 7 another. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app.h"

#define COMPUTE VK_PIPELINE_BIND_POINT_COMPUTE
#define SHAPE_OF_SET SHAPE(STORAGE, BUFFERS)

enum { BUFFERS = 3, PARTS = 4, PART_WORDS = 16, PART_SIZE = 4 * PART_WORDS, MOST_NUMBERS = 6 };

struct push {
    uint32_t verb, element, first;
    VkDeviceAddress address;
};

struct stream {
    struct app *app;
    struct buffer buffers[BUFFERS];
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkDescriptorSet set;
    VkEvent event;
    VkSemaphore timeline;
    VkQueue queue;
    VkCommandBuffer commands, primary, submitted;
    char name[32];
    uint32_t n[MOST_NUMBERS];
};

#define PART(stream, i)                                                                            \
    (stream)->buffers[(stream)->n[i] / PARTS].handle,                                              \
        (VkDeviceSize)((stream)->n[i] % PARTS) * PART_SIZE

static bool is(const struct stream *stream, const char *name)
{
    return strcmp(stream->name, name) == 0;
}

static void begin(struct stream *stream, VkCommandBufferLevel level)
{
    stream->commands = begin_commands(stream->app, level, 0);
}

static void prepare_dispatch(const struct stream *stream, uint32_t verb)
{
    const uint32_t element = stream->n[0] / PARTS;
    const struct push push = { verb, element, stream->n[0] % PARTS * PART_WORDS,
                               stream->buffers[element].address };
    vkCmdBindPipeline(stream->commands, COMPUTE, stream->pipeline);
    vkCmdBindDescriptorSets(stream->commands, COMPUTE, stream->layout, 0, 1, &stream->set, 0, NULL);
    vkCmdPushConstants(stream->commands, stream->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       sizeof(push), &push);
}

/* The numbers are parts. */
static bool record_access(const struct stream *stream)
{
    static const char *const verbs[] = { "read", "write", "add", "load", "store", "indirect" };
    for (uint32_t verb = 0; verb < sizeof(verbs) / sizeof(*verbs); verb++) {
        if (!is(stream, verbs[verb]))
            continue;
        prepare_dispatch(stream, verb);
        if (is(stream, "indirect"))
            vkCmdDispatchIndirect(stream->commands, PART(stream, 0));
        else
            vkCmdDispatch(stream->commands, 1, 1, 1);
        return true;
    }
    if (is(stream, "fill"))
        vkCmdFillBuffer(stream->commands, PART(stream, 0), PART_SIZE, 0);
    else if (is(stream, "copy"))
        vkCmdCopyBuffer(stream->commands, stream->buffers[stream->n[0] / PARTS].handle,
                        stream->buffers[stream->n[1] / PARTS].handle, 1,
                        &(VkBufferCopy){ (VkDeviceSize)(stream->n[0] % PARTS) * PART_SIZE,
                                         (VkDeviceSize)(stream->n[1] % PARTS) * PART_SIZE,
                                         PART_SIZE });
    else
        return false;
    return true;
}

/* The numbers are the source's stages and accesses, the destination's, and perhaps a part. */
static bool record_dependency(const struct stream *stream)
{
    const uint32_t *n = stream->n;
    const VkMemoryBarrier all = { VK_TYPE(MEMORY_BARRIER), .srcAccessMask = n[1],
                                  .dstAccessMask = n[3] };
    const VkMemoryBarrier2 all2 = { VK_TYPE(MEMORY_BARRIER_2), NULL, n[0], n[1], n[2], n[3] };
    const VkBufferMemoryBarrier part = {
        VK_TYPE(BUFFER_MEMORY_BARRIER), NULL, n[1], n[3], 0, 0, PART(stream, 4), PART_SIZE
    };
    if (is(stream, "barrier"))
        vkCmdPipelineBarrier(stream->commands, n[0], n[2], 0, 1, &all, 0, NULL, 0, NULL);
    else if (is(stream, "part-barrier"))
        vkCmdPipelineBarrier(stream->commands, n[0], n[2], 0, 0, NULL, 1, &part, 0, NULL);
    else if (is(stream, "barrier2"))
        vkCmdPipelineBarrier2(stream->commands, &(VkDependencyInfo){ VK_TYPE(DEPENDENCY_INFO),
                                                                     .memoryBarrierCount = 1,
                                                                     .pMemoryBarriers = &all2 });
    else if (is(stream, "set"))
        vkCmdSetEvent(stream->commands, stream->event, n[0]);
    else if (is(stream, "wait"))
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
    if (is(stream, "submit")) {
        end_and_submit(stream);
    } else if (is(stream, "resubmit")) {
        submit(stream);
    } else if (is(stream, "idle")) {
        VK_MUST(vkQueueWaitIdle(stream->queue));
    } else if (is(stream, "await")) {
        const VkSemaphoreWaitInfo wait = {
            VK_TYPE(SEMAPHORE_WAIT_INFO), NULL, 0, 1, &stream->timeline, &(uint64_t){ stream->n[0] }
        };
        VK_MUST(vkWaitSemaphores(gpu->device, &wait, UINT64_MAX));
    } else if (is(stream, "second-queue")) {
        stream->queue = gpu->second_queue;
    } else if (is(stream, "secondary")) {
        stream->primary = stream->commands;
        begin(stream, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    } else if (is(stream, "execute")) {
        VK_MUST(vkEndCommandBuffer(stream->commands));
        vkCmdExecuteCommands(stream->primary, 1, &stream->commands);
        stream->commands = stream->primary;
    } else {
        abort();
    }
}

static void take_step(struct stream *stream, const char *step, size_t index)
{
    const struct gpu *gpu = &stream->app->gpu;
    const char *rest = step + strcspn(step, ":");
    char label[24];
    snprintf(stream->name, sizeof(stream->name), "%.*s", (int)(rest - step), step);
    for (size_t i = 0; i < MOST_NUMBERS; i++)
        stream->n[i] = *rest ? (uint32_t)strtoul(rest + 1, (char **)&rest, 10) : 0;
    snprintf(label, sizeof(label), "%zu", index);
    GPU_CALL(gpu, vkCmdBeginDebugUtilsLabelEXT, stream->commands,
             &(VkDebugUtilsLabelEXT){ VK_TYPE(DEBUG_UTILS_LABEL_EXT), .pLabelName = label });
    const bool is_recorded = record_access(stream) || record_dependency(stream);
    GPU_CALL(gpu, vkCmdEndDebugUtilsLabelEXT, stream->commands);
    if (!is_recorded)
        steer(stream);
}

static void make_objects(struct stream *stream)
{
    struct app *app = stream->app;
    VkDescriptorSetLayout set_layout = make_set_layout(app, SHAPE_OF_SET);
    const VkPushConstantRange range = { VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(struct push) };
    const VkComputePipelineCreateInfo info = {
        VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .stage = gpu_read_stage(&app->gpu, VK_SHADER_STAGE_COMPUTE_BIT, "layer-hazard.comp"),
        .layout = stream->layout = gpu_pipeline_layout(&app->gpu, 1, &set_layout, 1, &range),
    };
    stream->pipeline = gpu_compute_pipeline(&app->gpu, &info);
    stream->set = make_set(app, set_layout, SHAPE_OF_SET);
    for (uint32_t i = 0; i < BUFFERS; i++) {
        const struct buffer *buffer = &stream->buffers[i];
        stream->buffers[i] =
            make_buffer(app, PARTS * PART_WORDS, 0,
                        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                            VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
        memset(buffer->words, 0, (size_t)PARTS * PART_SIZE);
        write_buffer(app, stream->set, STORAGE, i, buffer->handle, VK_WHOLE_SIZE);
    }
    NAME(app, BUFFER, stream->buffers[0].handle, "first");
    const VkSemaphoreTypeCreateInfo type = { VK_TYPE(SEMAPHORE_TYPE_CREATE_INFO),
                                             .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE };
    const VkSemaphoreCreateInfo semaphore = { VK_TYPE(SEMAPHORE_CREATE_INFO), .pNext = &type };
    const VkEventCreateInfo event = { VK_TYPE(EVENT_CREATE_INFO), .flags = 0 };
    GPU_CREATE(&app->gpu, Semaphore, &semaphore, &stream->timeline);
    GPU_CREATE(&app->gpu, Event, &event, &stream->event);
}

static void take_steps(struct app *app)
{
    struct stream stream = { app, .queue = app->gpu.queue };
    make_objects(&stream);
    begin(&stream, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    for (size_t i = 0; app->arguments[i]; i++)
        take_step(&stream, app->arguments[i], i);
    memset(stream.n, 0, sizeof(stream.n));
    end_and_submit(&stream);
    VK_MUST(vkDeviceWaitIdle(app->gpu.device));
}

const struct scenario hazard_scenarios[] = {
    { "steps", take_steps, VULKAN_1(3) },
    { 0 },
};
