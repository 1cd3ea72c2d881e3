/* Device time, between two timestamps, and the CPU time that stands for it on a CPU driver. */
#include <math.h>
#include <stdio.h>

#include "bench/workload/workload.h"
#include "common/clock.h"

/* A GPU raises its clocks only under load, which a few rounds of a short kernel are not. */
#define LEAST_SECONDS 0.25

struct times {
    double device_ms;
    double cpu_ms;        /* of every thread but ours; other processes barely disturb it */
    struct elapsed whole; /* with preparing and recording */
};

double clock_ms(clockid_t clock)
{
    return (double)spvd_clock_ns(clock) / 1e6;
}

static double other_threads_ms(void)
{
    return clock_ms(CLOCK_PROCESS_CPUTIME_ID) - clock_ms(CLOCK_THREAD_CPUTIME_ID);
}

void begin_compiling(struct workload *work)
{
    work->compiling.wall_ms -= clock_ms(CLOCK_MONOTONIC);
    work->compiling.cpu_ms -= clock_ms(CLOCK_PROCESS_CPUTIME_ID);
}

void end_compiling(struct workload *work)
{
    work->compiling.wall_ms += clock_ms(CLOCK_MONOTONIC);
    work->compiling.cpu_ms += clock_ms(CLOCK_PROCESS_CPUTIME_ID);
}

/* If the workload has one. */
static void bind_descriptor_buffer(const struct workload *work, VkCommandBuffer commands)
{
    const VkDescriptorBufferBindingInfoEXT info = { VK_TYPE(DESCRIPTOR_BUFFER_BINDING_INFO_EXT),
                                                    .address = work->descriptors.address,
                                                    .usage = DESCRIPTOR_BUFFER_USAGE };
    if (info.address)
        GPU_CALL(&work->gpu, vkCmdBindDescriptorBuffersEXT, commands, 1, &info);
}

static struct times time_round(struct workload *work, VkCommandBuffer commands, VkQueryPool queries,
                               record_function *prepare, record_function *record, const void *data)
{
    struct elapsed start = { clock_ms(CLOCK_MONOTONIC), clock_ms(CLOCK_PROCESS_CPUTIME_ID) };
    if (prepare) {
        VkCommandBuffer preparation = gpu_begin(&work->gpu);
        bind_descriptor_buffer(work, preparation);
        prepare(preparation, data);
        gpu_submit_and_wait(&work->gpu, preparation);
    }
    gpu_begin_commands(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    bind_descriptor_buffer(work, commands);
    vkCmdResetQueryPool(commands, queries, 0, 2);
    gpu_barrier(commands);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, 0);
    record(commands, data);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, 1);
    double before = other_threads_ms();
    gpu_submit_and_wait(&work->gpu, commands);
    double cpu_ms = other_threads_ms() - before;

    uint64_t ticks[2];
    VK_MUST(vkGetQueryPoolResults(work->gpu.device, queries, 0, 2, sizeof(ticks), ticks,
                                  sizeof(*ticks),
                                  VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    double device_ns = (double)(ticks[1] - ticks[0]) * work->gpu.limits.timestampPeriod;
    return (struct times){ device_ns / 1e6,
                           cpu_ms,
                           { clock_ms(CLOCK_MONOTONIC) - start.wall_ms,
                             clock_ms(CLOCK_PROCESS_CPUTIME_ID) - start.cpu_ms } };
}

static struct times least_of(struct times a, struct times b)
{
    return (struct times){ fmin(a.device_ms, b.device_ms),
                           fmin(a.cpu_ms, b.cpu_ms),
                           { fmin(a.whole.wall_ms, b.whole.wall_ms),
                             fmin(a.whole.cpu_ms, b.whole.cpu_ms) } };
}

void print_device_time(struct workload *work, record_function *prepare, record_function *record,
                       const void *data)
{
    struct gpu *gpu = &work->gpu;
    if (!work->gpu.limits.timestampComputeAndGraphics)
        test_skip("%s has no timestamps", work->properties.deviceName);
    VkQueryPoolCreateInfo query_info = { VK_TYPE(QUERY_POOL_CREATE_INFO),
                                         .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2 };
    VkQueryPool queries;
    GPU_CREATE(gpu, QueryPool, &query_info, &queries);
    VkCommandPool pool = gpu_command_pool(gpu, 0);
    VkCommandBuffer commands = gpu_allocate_commands(gpu, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);

    /* A driver may compile on first use, so what that round takes more counts as compile time. */
    struct elapsed first = time_round(work, commands, queries, prepare, record, data).whole;
    struct times best = { INFINITY, INFINITY, first };
    double enough = work->rounds > 1 ? test_seconds() + LEAST_SECONDS : 0;
    double total_ms = 0;
    uint32_t round = 0;
    for (; round < work->rounds || test_seconds() < enough; round++) {
        VK_MUST(vkResetCommandPool(gpu->device, pool, 0));
        const struct times times = time_round(work, commands, queries, prepare, record, data);
        best = least_of(best, times);
        total_ms += times.device_ms;
    }
    printf("\"mean_ms\":%.6f,\"create_ms\":%.3f,", total_ms / round, work->compiling.wall_ms);
    printf("\"ms\":%.6f,\"cpu_ms\":%.6f,\"compile_ms\":%.3f,\"compile_cpu_ms\":%.3f,",
           best.device_ms, best.cpu_ms,
           work->compiling.wall_ms + first.wall_ms - best.whole.wall_ms,
           work->compiling.cpu_ms + first.cpu_ms - best.whole.cpu_ms);
}
