#include "submissions.h"

#include "process.h"

#include <stdlib.h>
#include <time.h>

enum { EXIT_PATIENCE_MS = 2000 };

static atomic_uint *done_word(const struct submission *submission)
{
    return (atomic_uint *)(void *)submission->done->bytes;
}

static void record_barrier(const struct device *device, VkCommandBuffer commands,
                           VkPipelineStageFlags from, VkPipelineStageFlags to, VkAccessFlags access)
{
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = access,
    };
    device->next.CmdPipelineBarrier(commands, from, to, 0, 1, &barrier, 0, NULL, 0, NULL);
}

/* It is recorded once and for simultaneous use: its word is set a moment before it is complete. */
static bool record_marker(struct submission *submission)
{
    struct queue *queue = submission->queue;
    struct device *device = queue->device;
    const struct device_commands *vk = &device->next;
    VkCommandPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .queueFamilyIndex = queue->family,
    };
    if (!queue->pool && vk->CreateCommandPool(device->handle, &pool, NULL, &queue->pool) < 0)
        return false;
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = queue->pool,
        .commandBufferCount = 1,
    };
    VkCommandBufferBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
    };
    VkCommandBuffer marker;
    if (vk->AllocateCommandBuffers(device->handle, &info, &marker) < 0 ||
        device->set_loader_data(device->handle, marker) < 0 ||
        vk->BeginCommandBuffer(marker, &begin) < 0)
        return false;
    const struct block *done = submission->done;
    record_barrier(device, marker, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                   VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_HOST_BIT,
                   VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_HOST_READ_BIT);
    vk->CmdFillBuffer(marker, done->chunk->buffer, (VkDeviceSize)(done->bytes - done->chunk->bytes),
                      sizeof(uint32_t), 1);
    record_barrier(device, marker, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                   VK_ACCESS_HOST_READ_BIT);
    submission->marker = marker;
    return vk->EndCommandBuffer(marker) == VK_SUCCESS;
}

struct submission *submission_begin(struct queue *queue)
{
    struct device *device = queue->device;
    pthread_mutex_lock(&device->work_lock);
    struct submission *submission = SLIST_FIRST(&queue->spare);
    if (submission)
        SLIST_REMOVE_HEAD(&queue->spare, spare_link);
    pthread_mutex_unlock(&device->work_lock);
    if (submission || !(submission = calloc(1, sizeof(*submission))))
        return submission;
    submission->queue = queue;
    submission->done = heap_alloc(&device->outputs, LARGEST_ALIGNMENT);
    /* An internally synchronized queue lets two threads at its pool. */
    pthread_mutex_lock(&device->work_lock);
    bool is_recorded = submission->done && record_marker(submission);
    pthread_mutex_unlock(&device->work_lock);
    if (is_recorded)
        return submission;
    heap_free(&device->outputs, submission->done);
    free(submission);
    return NULL;
}

bool submission_add(struct submission *submission, struct recording *recording)
{
    if (submission->recording_count == submission->recording_capacity) {
        uint32_t capacity = 2 * submission->recording_capacity + 4;
        struct recording **longer = reallocarray(submission->recordings, capacity, sizeof(void *));
        if (!longer)
            return false;
        submission->recordings = longer;
        submission->recording_capacity = capacity;
    }
    submission->recordings[submission->recording_count++] = recording;
    return true;
}

void submission_start(struct submission *submission)
{
    struct device *device = submission->queue->device;
    *done_word(submission) = 0;
    pthread_mutex_lock(&device->work_lock);
    for (uint32_t i = 0; i < submission->recording_count; i++) {
        struct recording *recording = submission->recordings[i];
        recording->references++;
        recording->running++;
        for (struct secondary *s = recording->secondaries; s; s = s->next)
            s->recording->running++;
    }
    submission->serial = ++device->submission_serial;
    TAILQ_INSERT_TAIL(&device->submissions, submission, link);
    device->submission_count++;
    pthread_mutex_unlock(&device->work_lock);
}

/* An old table waits with the latest submission that could read it, then with the one before. */
static void hand_over_tables(struct device *device, struct block *tables, struct submission *heir)
{
    for (struct block *next; tables; tables = next) {
        next = tables->next;
        if (heir) {
            tables->next = heir->old_tables;
            heir->old_tables = tables;
        } else {
            heap_free(&device->inputs, tables);
        }
    }
}

static void end_execution(struct device *device, struct recording *recording, uint64_t serial,
                          const struct execution *execution)
{
    recording->running--;
    if (recording->action_count == 0)
        return;
    if (recording->older_running > 0 && serial <= recording->older_serial &&
        --recording->older_running == 0)
        recording_drain(device, recording, recording->other_output, execution);
    recording->has_unread_runs = recording->running > 0;
    device->has_unread_runs |= recording->has_unread_runs;
    if (recording->running == 0)
        recording_drain(device, recording, recording->output, execution);
}

static void set_output_aside(struct device *device, struct recording *recording)
{
    if (!recording->has_unread_runs || recording->older_running > 0)
        return;
    recording->has_unread_runs = false;
    if (recording_swap_outputs(device, recording)) {
        recording->older_running = recording->running;
        recording->older_serial = device->submission_serial;
    }
}

/* A command buffer whose submissions always overlap is never idle, and so gets a second output. The
 * first is read once the executions that may have seen its address have finished. */
static void set_outputs_aside(struct device *device)
{
    device->has_unread_runs = false;
    for (struct submission *s = TAILQ_FIRST(&device->submissions); s; s = TAILQ_NEXT(s, link))
        for (uint32_t i = 0; i < s->recording_count; i++) {
            set_output_aside(device, s->recordings[i]);
            for (struct secondary *inner = s->recordings[i]->secondaries; inner;
                 inner = inner->next)
                set_output_aside(device, inner->recording);
        }
}

static void retire(struct device *device, struct submission *submission)
{
    for (uint32_t i = 0; i < submission->recording_count; i++) {
        struct recording *recording = submission->recordings[i];
        struct execution execution = { submission->queue->handle, NULL };
        end_execution(device, recording, submission->serial, &execution);
        for (struct secondary *s = recording->secondaries; s; s = s->next) {
            execution.outer_label = s->label;
            end_execution(device, s->recording, submission->serial, &execution);
        }
        recording_release(device, recording);
    }
    hand_over_tables(device, submission->old_tables, TAILQ_PREV(submission, submission_list, link));
    submission->old_tables = NULL;
    submission->recording_count = 0;
    TAILQ_REMOVE(&device->submissions, submission, link);
    SLIST_INSERT_HEAD(&submission->queue->spare, submission, spare_link);
    device->submission_count--;
}

void submission_cancel(struct submission *submission)
{
    *done_word(submission) = 1;
    submissions_poll(submission->queue->device);
}

void submissions_publish_ranges(struct device *device)
{
    if (!device->ranges.stale || !device->reads_ranges)
        return;
    pthread_mutex_lock(&device->work_lock);
    pthread_mutex_lock(&device->state_lock);
    struct block *old = ranges_publish(device);
    pthread_mutex_unlock(&device->state_lock);
    hand_over_tables(device, old, TAILQ_LAST(&device->submissions, submission_list));
    pthread_mutex_unlock(&device->work_lock);
}

/* Returns whether there was any. */
static bool retire_finished(struct device *device, bool or_not)
{
    unsigned before = device->submission_count;
    for (struct submission *s = TAILQ_FIRST(&device->submissions), *next; s; s = next) {
        next = TAILQ_NEXT(s, link);
        if (*done_word(s) || or_not)
            retire(device, s);
    }
    return device->submission_count != before;
}

void submissions_poll(struct device *device)
{
    if (device->submission_count == 0)
        return;
    pthread_mutex_lock(&device->work_lock);
    bool retired = retire_finished(device, false);
    if (device->has_unread_runs)
        set_outputs_aside(device);
    pthread_mutex_unlock(&device->work_lock);
    if (retired)
        coverage_save_if_due(device);
}

void submissions_poll_if_tracking(struct device *device)
{
    if (device->tracks)
        submissions_poll(device);
}

void submissions_abandon(struct device *device)
{
    pthread_mutex_lock(&device->work_lock);
    retire_finished(device, true);
    pthread_mutex_unlock(&device->work_lock);
}

VkResult submissions_observe(struct device *device, VkResult result)
{
    if (result == VK_ERROR_DEVICE_LOST)
        submissions_abandon(device);
    else
        submissions_poll(device);
    return result;
}

void submissions_finish_at_exit(struct device *device)
{
    if (!lock_soon(&device->work_lock))
        return;
    retire_finished(device, false);
    for (int waited = 0; device->submission_count > 0 && waited < EXIT_PATIENCE_MS; waited++) {
        nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
        retire_finished(device, false);
    }
    retire_finished(device, true);
    pthread_mutex_unlock(&device->work_lock);
}

void queue_free(void *queue)
{
    struct queue *own = queue;
    for (struct submission *s = SLIST_FIRST(&own->spare), *next; s; s = next) {
        next = SLIST_NEXT(s, spare_link);
        free(s->recordings);
        free(s);
    }
    own->device->next.DestroyCommandPool(own->device->handle, own->pool, NULL);
    free(own);
}
