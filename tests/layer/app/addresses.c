/* Many buffers that come and go, and shaders that reach them by address. */
#include <stdio.h>
#include <stdlib.h>

#include "app.h"

enum { GROUP_SIZE = 64, PLACE_SIZE = 256, PLACES = 1 << 16 };

/* Buffers are cut from one allocation, in which every word is 1. */
struct world {
    struct app *app;
    struct buffer memory;
    struct probe probe;
    uint32_t random;
};

struct cut {
    VkBuffer handle;
    VkDeviceAddress address;
    VkDeviceSize size;
};

/* What one dispatch reads and writes. */
struct frame {
    struct buffer list, sums;
    VkCommandBuffer commands;
    VkFence fence;
};

static uint32_t random_below(struct world *world, uint32_t limit)
{
    world->random = world->random * 1664525U + 1013904223U;
    return (world->random >> 8) % limit;
}

static uint32_t argument(const struct app *app, size_t at)
{
    return (uint32_t)strtoul(app->arguments[at], NULL, 10);
}

static struct world make_world(struct app *app)
{
    struct world world = { .app = app, .probe.app = app };
    world.memory = make_buffer(app, PLACES * PLACE_SIZE / 4, 0, 0);
    for (size_t i = 0; i < PLACES * PLACE_SIZE / 4; i++)
        world.memory.words[i] = 1;
    GPU_DESTROY(&app->gpu, world.memory.handle);
    const VkShaderStageFlagBits stage = VK_SHADER_STAGE_COMPUTE_BIT;
    world.probe.layout =
        gpu_pipeline_layout(&app->gpu, 0, NULL, 1, &(VkPushConstantRange){ stage, 0, 24 });
    const VkComputePipelineCreateInfo info = {
        VK_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
        .stage = gpu_read_stage(&app->gpu, stage, "layer-pointers.comp"),
        .layout = world.probe.layout,
    };
    probe_create_pipeline(&world.probe, &info);
    return world;
}

static struct cut cut_buffer(struct world *world, uint32_t place, VkDeviceSize size)
{
    VkDevice device = world->app->gpu.device;
    struct cut cut = { .size = size };
    const VkBufferCreateInfo info = { VK_TYPE(BUFFER_CREATE_INFO), .size = size,
                                      .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT };
    VK_CHECK(vkCreateBuffer(device, &info, NULL, &cut.handle));
    VK_CHECK(vkBindBufferMemory(device, cut.handle, world->memory.memory,
                                (VkDeviceSize)place * PLACE_SIZE));
    cut.address = vkGetBufferDeviceAddress(
        device,
        &(VkBufferDeviceAddressInfo){ VK_TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = cut.handle });
    return cut;
}

static void destroy_cuts(const struct world *world, struct cut *cuts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        vkDestroyBuffer(world->app->gpu.device, cuts[i].handle, NULL);
        cuts[i].handle = VK_NULL_HANDLE;
    }
}

static struct frame make_frame(struct app *app, uint32_t pointers, uint32_t invocations)
{
    struct frame frame = { .list = make_buffer(app, 2 * pointers, 0, 0) };
    frame.sums = make_buffer(app, invocations, 0, 0);
    frame.commands = begin_commands(app, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0);
    frame.fence = make_fence(app);
    VK_CHECK(vkEndCommandBuffer(frame.commands));
    return frame;
}

static VkDeviceAddress *pointers_of(const struct frame *frame)
{
    return (VkDeviceAddress *)(void *)frame->list.words;
}

static void record_frame(const struct world *world, const struct frame *frame, uint32_t count,
                         uint32_t steps, uint32_t groups, uint32_t dispatches)
{
    const struct {
        VkDeviceAddress list, sums;
        uint32_t count, steps;
    } push = { frame->list.address, frame->sums.address, count, steps };
    const VkCommandBufferBeginInfo begin = { VK_TYPE(COMMAND_BUFFER_BEGIN_INFO),
                                             .flags =
                                                 VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT };
    VK_CHECK(vkBeginCommandBuffer(frame->commands, &begin));
    vkCmdBindPipeline(frame->commands, VK_PIPELINE_BIND_POINT_COMPUTE, world->probe.pipeline);
    vkCmdPushConstants(frame->commands, world->probe.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       sizeof(push), &push);
    for (uint32_t i = 0; i < dispatches; i++) {
        vkCmdDispatch(frame->commands, groups, 1, 1);
        gpu_barrier(frame->commands);
    }
    VK_CHECK(vkEndCommandBuffer(frame->commands));
}

static void await_frame(const struct app *app, const struct frame *frame)
{
    VK_CHECK(vkWaitForFences(app->gpu.device, 1, &frame->fence, true, UINT64_MAX));
    VK_CHECK(vkResetFences(app->gpu.device, 1, &frame->fence));
}

/* in-flight FRAMES BAD_FRAME: each frame makes its own buffers while others run on two queues. The
 * bad one destroys one of its buffers before it starts. */
static void in_flight(struct app *app)
{
    enum { IN_FLIGHT = 3, BUFFERS = 96, GROUPS = 16, STEPS = 2 * BUFFERS };
    struct world world = make_world(app);
    struct frame frames[IN_FLIGHT];
    static struct cut cuts[IN_FLIGHT][BUFFERS];
    for (size_t i = 0; i < IN_FLIGHT; i++)
        frames[i] = make_frame(app, BUFFERS, GROUPS * GROUP_SIZE);
    for (uint32_t number = 0; number < argument(app, 0) + IN_FLIGHT; number++) {
        uint32_t slot = number % IN_FLIGHT, wrong = 0;
        const struct frame *frame = &frames[slot];
        if (number >= IN_FLIGHT)
            await_frame(app, frame);
        for (size_t i = 0; number >= IN_FLIGHT && i < GROUPS * GROUP_SIZE; i++)
            wrong += frame->sums.words[i] != STEPS;
        if (wrong)
            printf("frame %u has %u wrong sums\n", number - IN_FLIGHT, wrong);
        destroy_cuts(&world, cuts[slot], BUFFERS);
        if (number >= argument(app, 0))
            continue;
        for (uint32_t i = 0; i < BUFFERS; i++) {
            uint32_t place = ((i * 200 + random_below(&world, 200)) * IN_FLIGHT) + slot;
            cuts[slot][i] = cut_buffer(&world, place, 64);
            pointers_of(frame)[i] = cuts[slot][i].address + 60;
        }
        if (number == argument(app, 1)) {
            NAME(app, BUFFER, cuts[slot][7].handle, "freed too soon");
            destroy_cuts(&world, &cuts[slot][7], 1);
        }
        record_frame(&world, frame, BUFFERS, STEPS, GROUPS, 2);
        gpu_submit(number % 2 ? app->gpu.second_queue : app->gpu.queue, frame->commands,
                   frame->fence);
    }
}

static bool is_live(const struct cut *cuts, size_t count, VkDeviceAddress address)
{
    for (size_t i = 0; i < count; i++)
        if (cuts[i].handle && address - cuts[i].address < cuts[i].size)
            return true;
    return false;
}

/* overlapping SEED: the number of buffers swells and shrinks. A read at the edge of one, live or
 * not, gives 1 if any live buffer holds it, and is guarded otherwise. */
static void overlapping(struct app *app)
{
    enum { MOST = 6000, PROBES = 8 * GROUP_SIZE, LARGEST_PLACES = 600 };
    static const uint32_t live_percents[] = { 1, 30, 100, 99, 50, 2, 0, 70 };
    static struct cut cuts[MOST];
    struct world world = make_world(app);
    world.random = argument(app, 0);
    struct frame frame = make_frame(app, PROBES, PROBES);
    uint32_t wrong = 0, guarded = 0;
    for (size_t i = 0; i < MOST; i++) {
        cuts[i] = cut_buffer(&world, 1 + (uint32_t)i, 4);
        destroy_cuts(&world, &cuts[i], 1);
    }
    for (size_t round = 0; round < ARRAY_LEN(live_percents); round++) {
        for (size_t i = 0; i < MOST; i++) {
            uint32_t words = random_below(&world, 100) ? 300 : LARGEST_PLACES * PLACE_SIZE / 4;
            if (random_below(&world, 100) >= live_percents[round])
                destroy_cuts(&world, &cuts[i], 1);
            else if (!cuts[i].handle)
                cuts[i] = cut_buffer(&world, 1 + random_below(&world, PLACES - 2 * LARGEST_PLACES),
                                     4 * (1 + (VkDeviceSize)random_below(&world, words)));
        }
        for (size_t i = 0; i < PROBES; i++) {
            const struct cut *near = &cuts[random_below(&world, MOST)];
            pointers_of(&frame)[i] = near->address + (i & 1 ? near->size : 0) - (i & 2 ? 4 : 0);
        }
        record_frame(&world, &frame, PROBES, 1, PROBES / GROUP_SIZE, 1);
        gpu_submit(app->gpu.queue, frame.commands, frame.fence);
        await_frame(app, &frame);
        for (size_t i = 0; i < PROBES; i++) {
            wrong += frame.sums.words[i] != is_live(cuts, MOST, pointers_of(&frame)[i]);
            guarded += frame.sums.words[i] == 0;
        }
    }
    printf("wrong %u\nguarded %u\n", wrong, guarded);
    destroy_cuts(&world, cuts, MOST);
}

/* Among many buffers, one instruction reads just past one, just before another, and through null.
 */
static void among_many(struct app *app)
{
    enum { COUNT = 5000 };
    static struct cut cuts[COUNT];
    struct world world = make_world(app);
    for (uint32_t i = 0; i < COUNT; i++)
        cuts[i] = cut_buffer(&world, 1 + i * 7919 % COUNT, 64);
    NAME(app, BUFFER, cuts[1234].handle, "overrun");
    NAME(app, BUFFER, cuts[4321].handle, "underrun");
    struct frame frame = make_frame(app, 1, GROUP_SIZE);
    record_frame(&world, &frame, 1, 1, 1, 1);
    const VkDeviceAddress targets[] = { cuts[1234].address + 64, cuts[4321].address - 4, 0,
                                        cuts[1234].address + 68 };
    for (size_t i = 0; i < ARRAY_LEN(targets); i++) {
        pointers_of(&frame)[0] = targets[i];
        gpu_submit(app->gpu.queue, frame.commands, frame.fence);
        await_frame(app, &frame);
    }
    destroy_cuts(&world, cuts, COUNT);
}

/* ---- For the benchmark of submissions. Each takes a count, and prints CPU microseconds. ---- */

struct load {
    struct world world;
    struct frame frame;
    struct cut *cuts;
    uint32_t count;
};

static struct load make_load(struct app *app, uint32_t count, uint32_t dispatches, uint32_t offset)
{
    struct load load = { make_world(app), make_frame(app, 1, GROUP_SIZE), .count = count };
    load.cuts = test_alloc(count + 1, sizeof(*load.cuts));
    for (uint32_t i = 0; i <= count; i++)
        load.cuts[i] = cut_buffer(&load.world, (uint32_t)((uint64_t)i * 7919 % PLACES), 64);
    pointers_of(&load.frame)[0] = load.cuts[count].address + offset;
    record_frame(&load.world, &load.frame, 1, 1, 1, dispatches);
    gpu_submit(app->gpu.queue, load.frame.commands, load.frame.fence);
    await_frame(app, &load.frame);
    return load;
}

static void end_load(struct load *load, double seconds, uint32_t times)
{
    printf("microseconds %.3f\n", seconds * 1e6 / times);
    VK_CHECK(vkDeviceWaitIdle(load->world.app->gpu.device));
    destroy_cuts(&load->world, load->cuts, load->count + 1);
    free(load->cuts);
}

/* One of the live buffers is replaced before each submission. */
static void replace_buffers(struct app *app, uint32_t buffers, uint32_t times)
{
    struct load load = make_load(app, buffers, 1, 0);
    double start = test_cpu_seconds();
    for (uint32_t i = 0; i < times; i++) {
        uint32_t victim = random_below(&load.world, load.count);
        destroy_cuts(&load.world, &load.cuts[victim], 1);
        load.cuts[victim] = cut_buffer(&load.world, random_below(&load.world, PLACES), 64);
        gpu_submit(app->gpu.queue, load.frame.commands, load.frame.fence);
        await_frame(app, &load.frame);
    }
    end_load(&load, test_cpu_seconds() - start, times);
}

static void churn(struct app *app)
{
    replace_buffers(app, argument(app, 0), 2000);
}

static void long_churn(struct app *app)
{
    replace_buffers(app, 100, argument(app, 0));
}

/* A thousand dispatches a frame have the same address fault, among that many buffers. The time is
 * a frame's. */
static void known(struct app *app)
{
    enum { TIMES = 20 };
    struct load load = make_load(app, argument(app, 0), 1000, 64);
    double start = test_cpu_seconds();
    for (uint32_t i = 0; i < TIMES; i++) {
        gpu_submit(app->gpu.queue, load.frame.commands, load.frame.fence);
        await_frame(app, &load.frame);
    }
    end_load(&load, test_cpu_seconds() - start, TIMES);
}

/* That many submissions wait for one signal. */
static void queued(struct app *app)
{
    struct load load = make_load(app, 1, 1, 0);
    const VkSemaphoreSignalInfo signal = { VK_TYPE(SEMAPHORE_SIGNAL_INFO),
                                           .semaphore = make_timeline(app), .value = 1 };
    const VkSubmitInfo info = {
        VK_TYPE(SUBMIT_INFO),
        .pNext = &(VkTimelineSemaphoreSubmitInfo){ VK_TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO),
                                                   .waitSemaphoreValueCount = 1,
                                                   .pWaitSemaphoreValues = &signal.value },
        .waitSemaphoreCount = 1,
        .pWaitSemaphores = &signal.semaphore,
        .pWaitDstStageMask = &(VkPipelineStageFlags){ VK_PIPELINE_STAGE_ALL_COMMANDS_BIT },
        .commandBufferCount = 1,
        .pCommandBuffers = &load.frame.commands,
    };
    double start = test_cpu_seconds();
    for (uint32_t i = 0; i < argument(app, 0); i++)
        VK_CHECK(vkQueueSubmit(app->gpu.queue, 1, &info, VK_NULL_HANDLE));
    double seconds = test_cpu_seconds() - start;
    VK_CHECK(vkSignalSemaphore(app->gpu.device, &signal));
    end_load(&load, seconds, argument(app, 0));
}

const struct scenario address_scenarios[] = {
    { "in-flight", in_flight, VULKAN_1(3) },   { "overlapping", overlapping, VULKAN_1(3) },
    { "among-many", among_many, VULKAN_1(3) }, { "churn", churn, VULKAN_1(3) },
    { "long-churn", long_churn, VULKAN_1(3) }, { "known", known, VULKAN_1(3) },
    { "queued", queued, VULKAN_1(3) },         { 0 },
};
