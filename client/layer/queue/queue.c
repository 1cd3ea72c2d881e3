#include "queue.h"

#include "client/run/settings.h"

#include <stdlib.h>

static void record_word(const struct submission *submission, VkCommandBuffer marker,
                        const atomic_uint *word, uint32_t value)
{
    const struct block *done = submission->done;
    submission->queue->work->heap.gpu->next.CmdFillBuffer(
        marker, done->chunk->buffer, (VkDeviceSize)((const char *)word - done->chunk->bytes),
        sizeof(value), value);
}

static VkCommandBuffer record_marker(struct submission *submission, const atomic_uint *word)
{
    struct queue *queue = submission->queue;
    const struct gpu *gpu = queue->work->heap.gpu;
    const struct device_commands *vk = &gpu->next;
    VkCommandBuffer marker = gpu_begin_own_commands(gpu, &queue->pool, queue->family);
    if (!marker)
        return VK_NULL_HANDLE;
    /* That driver drops a barrier which comes first. The word would be set while the last draw
     * still ran, and its faults would be lost. */
    if (gpu->is_old_lavapipe)
        record_word(submission, marker, word, 0);
    /* A start publishes nothing, and so hides none of the program's missing barriers. */
    gpu_record_barrier(gpu, marker, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       word == done_word(submission) ? VK_ACCESS_MEMORY_WRITE_BIT : 0,
                       VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_HOST_BIT,
                       VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_HOST_READ_BIT);
    record_word(submission, marker, word, 1);
    gpu_record_barrier(gpu, marker, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
                       VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    return vk->EndCommandBuffer(marker) == VK_SUCCESS ? marker : VK_NULL_HANDLE;
}

VkCommandBuffer submission_start_marker(struct submission *submission)
{
    if (!submission->start_marker)
        submission->start_marker = record_marker(submission, started_word(submission));
    return submission->start_marker;
}

struct submission *submission_begin(struct queue *queue)
{
    struct work *work = queue->work;
    pthread_mutex_lock(&work->lock);
    struct submission *submission = TAILQ_FIRST(&queue->spare);
    if (submission)
        TAILQ_REMOVE(&queue->spare, submission, link);
    pthread_mutex_unlock(&work->lock);
    if (submission || !(submission = calloc(1, sizeof(*submission))))
        return submission;
    submission->queue = queue;
    if (settings.budget > 0)
        submission->stopwatch = stopwatch_take(work->stopwatches, queue->family, 1);
    submission->done = heap_alloc(&work->heap, LARGEST_ALIGNMENT);
    if (submission->done && (submission->marker = record_marker(submission, done_word(submission))))
        return submission;
    stopwatch_give_back(submission->stopwatch);
    heap_free(&work->heap, submission->done);
    free(submission);
    return NULL;
}

void queue_publish_oldest(struct queue *queue)
{
    const struct submission *oldest = TAILQ_FIRST(&queue->pending);
    queue->oldest_done = oldest ? done_word(oldest) : NULL;
}

static void finish(void *object)
{
    struct queue *queue = object;
    for (struct submission *s = TAILQ_FIRST(&queue->spare), *next; s; s = next) {
        next = TAILQ_NEXT(s, link);
        stopwatch_give_back(s->stopwatch);
        free(s->executions);
        free(s);
    }
    queue_labels_release(queue->labels);
    const struct gpu *gpu = queue->work->heap.gpu;
    gpu->next.DestroyCommandPool(gpu->handle, queue->pool, NULL);
}

void queue_add(struct work *work, VkQueue handle, uint32_t family)
{
    struct state *state = work->reader.state;
    pthread_mutex_lock(&work->lock);
    bool is_new = handle && !FIND(state, OBJECT_QUEUE, (uintptr_t)handle);
    struct queue *queue = is_new ? object_new(OBJECT_QUEUE, sizeof(*queue), finish) : NULL;
    if (queue) {
        queue->next = work->queues;
        queue->work = work;
        queue->family = family;
        queue->lane = HOST_LANE + 1 + work->queue_count++ % (LANES - 1);
        pthread_mutex_init(&queue->submit_lock, NULL);
        TAILQ_INIT(&queue->pending);
        TAILQ_INIT(&queue->spare);
    }
    if (state_add(state, queue, (uintptr_t)handle))
        work->queues = queue;
    pthread_mutex_unlock(&work->lock);
}
