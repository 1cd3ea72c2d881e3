/* Device time, between two timestamps, and the CPU time that stands for it on a CPU driver. */
#include <math.h>
#include <stdio.h>

#include "bench/workload/workload.h"
#include "common/clock.h"

/* A GPU raises its clocks only under load, which a few rounds of a short kernel are not. */
#define LEAST_SECONDS 0.25

struct times {
    double device_ms;
    double cpu_ms; /* of every thread but ours; other processes barely disturb it */
};

double clock_ms(clockid_t clock)
{
    return (double)spvd_clock_ns(clock) / 1e6;
}

static double other_threads_ms(void)
{
    return clock_ms(CLOCK_PROCESS_CPUTIME_ID) - clock_ms(CLOCK_THREAD_CPUTIME_ID);
}

static struct times time_round(struct workload *work, VkCommandBuffer commands, VkQueryPool queries,
                               record_function *record, const void *data)
{
    gpu_begin_commands(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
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
    return (struct times){ device_ns / 1e6, cpu_ms };
}

void print_device_time(struct workload *work, record_function *record, const void *data)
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

    /* A driver may compile on first use, so that round does not count. */
    time_round(work, commands, queries, record, data);
    struct times best = { INFINITY, INFINITY };
    double enough = work->rounds > 1 ? test_seconds() + LEAST_SECONDS : 0;
    for (uint32_t round = 0; round < work->rounds || test_seconds() < enough; round++) {
        VK_MUST(vkResetCommandPool(gpu->device, pool, 0));
        struct times now = time_round(work, commands, queries, record, data);
        best = (struct times){ fmin(best.device_ms, now.device_ms), fmin(best.cpu_ms, now.cpu_ms) };
    }
    printf("\"ms\":%.6f,\"cpu_ms\":%.6f,", best.device_ms, best.cpu_ms);
}
