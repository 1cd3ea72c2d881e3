#include "stopwatches.h"

#include "common/macros.h"

#include <stdlib.h>
#include <string.h>

struct timestamp {
    uint64_t ticks, is_available;
};

void stopwatch_write_timestamp(const struct stopwatch *stopwatch, VkCommandBuffer commands,
                               uint32_t lap, bool is_end)
{
    stopwatch->owner->heap->gpu->next.CmdWriteTimestamp(
        commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, stopwatch->queries, 2 * lap + is_end);
}

/* No lap is longer than a minute: a counter that seems to say so has gone backwards. */
int64_t stopwatch_read_ns(const struct stopwatch *stopwatch, uint32_t lap)
{
    const struct gpu *gpu = stopwatch->owner->heap->gpu;
    struct timestamp ends[2];
    memcpy(ends, stopwatch->times->bytes + lap * sizeof(ends), sizeof(ends));
    const uint64_t mask = UINT64_MAX >> (64 - gpu->timestamp_bits[stopwatch->family]);
    const double ns =
        (double)((ends[1].ticks - ends[0].ticks) & mask) * gpu->limits.timestampPeriod;
    return ends[0].is_available && ends[1].is_available && ns < 60e9 ? MAX((int64_t)ns, 1) : 0;
}

static bool record_reset(struct stopwatch *stopwatch)
{
    const struct gpu *gpu = stopwatch->owner->heap->gpu;
    VkCommandPool *pool = &stopwatch->owner->pools[stopwatch->family];
    if (!(stopwatch->reset = gpu_begin_own_commands(gpu, pool, stopwatch->family)))
        return false;
    gpu->next.CmdResetQueryPool(stopwatch->reset, stopwatch->queries, 0, 2 * stopwatch->lap_count);
    stopwatch_write_timestamp(stopwatch, stopwatch->reset, 0, false);
    return gpu->next.EndCommandBuffer(stopwatch->reset) == VK_SUCCESS;
}

static VkCommandBuffer record_copy(const struct stopwatch *stopwatch, uint32_t last_lap)
{
    const struct gpu *gpu = stopwatch->owner->heap->gpu;
    const struct block *times = stopwatch->times;
    VkCommandBuffer copy =
        gpu_begin_own_commands(gpu, &stopwatch->owner->pools[stopwatch->family], stopwatch->family);
    if (!copy)
        return VK_NULL_HANDLE;
    stopwatch_write_timestamp(stopwatch, copy, 0, true);
    gpu->next.CmdCopyQueryPoolResults(
        copy, stopwatch->queries, 0, 2 * (last_lap + 1), times->chunk->buffer, block_offset(times),
        sizeof(struct timestamp),
        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT | VK_QUERY_RESULT_WAIT_BIT);
    return gpu->next.EndCommandBuffer(copy) == VK_SUCCESS ? copy : VK_NULL_HANDLE;
}

/* Vulkan forbids the copy of a query that was not written, so each count has its own. */
VkCommandBuffer stopwatch_copy(struct stopwatch *stopwatch, uint32_t last_lap)
{
    pthread_mutex_lock(&stopwatch->owner->lock);
    if (!stopwatch->copies[last_lap])
        stopwatch->copies[last_lap] = record_copy(stopwatch, last_lap);
    VkCommandBuffer copy = stopwatch->copies[last_lap];
    pthread_mutex_unlock(&stopwatch->owner->lock);
    return copy;
}

static void destroy(struct stopwatch *stopwatch)
{
    struct heap *heap = stopwatch->owner->heap;
    heap->gpu->next.DestroyQueryPool(heap->gpu->handle, stopwatch->queries, NULL);
    heap_free(heap, stopwatch->times);
    free(stopwatch);
}

static struct stopwatch *create(struct stopwatches *all, uint32_t family, uint32_t lap_count)
{
    const struct gpu *gpu = all->heap->gpu;
    struct stopwatch *stopwatch =
        calloc(1, sizeof(*stopwatch) + lap_count * sizeof(VkCommandBuffer));
    if (!stopwatch)
        return NULL;
    *stopwatch = (struct stopwatch){
        .owner = all,
        .family = family,
        .lap_count = lap_count,
        .times =
            heap_alloc(all->heap, MAX(sizeof(struct timestamp[2]) * lap_count, LARGEST_ALIGNMENT)),
    };
    const VkQueryPoolCreateInfo info = { .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                         .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                         .queryCount = 2 * lap_count };
    if (stopwatch->times &&
        gpu->next.CreateQueryPool(gpu->handle, &info, NULL, &stopwatch->queries) == VK_SUCCESS &&
        record_reset(stopwatch))
        return stopwatch;
    destroy(stopwatch);
    return NULL;
}

struct stopwatch *stopwatch_take(struct stopwatches *all, uint32_t family, uint32_t lap_count)
{
    if (family >= MAX_QUEUE_FAMILIES || all->heap->gpu->timestamp_bits[family] == 0)
        return NULL;
    pthread_mutex_lock(&all->lock);
    struct stopwatch **at = &SLIST_FIRST(&all->spare);
    while (*at && ((*at)->family != family || (*at)->lap_count != lap_count))
        at = &SLIST_NEXT(*at, link);
    struct stopwatch *stopwatch = *at;
    if (stopwatch)
        *at = SLIST_NEXT(stopwatch, link);
    else
        stopwatch = create(all, family, lap_count);
    pthread_mutex_unlock(&all->lock);
    return stopwatch;
}

void stopwatch_give_back(struct stopwatch *stopwatch)
{
    if (!stopwatch)
        return;
    pthread_mutex_lock(&stopwatch->owner->lock);
    SLIST_INSERT_HEAD(&stopwatch->owner->spare, stopwatch, link);
    pthread_mutex_unlock(&stopwatch->owner->lock);
}

void stopwatches_finish(struct stopwatches *all)
{
    const struct gpu *gpu = all->heap->gpu;
    for (size_t i = 0; i < MAX_QUEUE_FAMILIES; i++)
        if (all->pools[i])
            gpu->next.DestroyCommandPool(gpu->handle, all->pools[i], NULL);
    for (struct stopwatch *stopwatch; (stopwatch = SLIST_FIRST(&all->spare));) {
        SLIST_REMOVE_HEAD(&all->spare, link);
        destroy(stopwatch);
    }
}
