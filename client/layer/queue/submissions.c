#include "submissions.h"

#include "client/layer/core/lock.h"
#include "client/layer/report/summary.h"

#include <stdlib.h>
#include <time.h>

enum { EXIT_PATIENCE_MS = 2000 };

/* The submissions at the front of a queue, which a device may be running side by side. */
enum { MOST_PEEKED = 8 };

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
    pthread_mutex_lock(&device->work.lock);
    struct submission *submission = TAILQ_FIRST(&queue->spare);
    if (submission)
        TAILQ_REMOVE(&queue->spare, submission, link);
    pthread_mutex_unlock(&device->work.lock);
    if (submission || !(submission = calloc(1, sizeof(*submission))))
        return submission;
    submission->queue = queue;
    submission->done = heap_alloc(&device->outputs, LARGEST_ALIGNMENT);
    if (submission->done && record_marker(submission))
        return submission;
    heap_free(&device->outputs, submission->done);
    free(submission);
    return NULL;
}

static bool add_execution(struct submission *submission, struct recording *recording,
                          const struct label *primary_label)
{
    if (submission->execution_count == submission->execution_capacity) {
        uint32_t capacity = 2 * submission->execution_capacity + 2;
        struct execution *longer = reallocarray(submission->executions, capacity, sizeof(*longer));
        if (!longer)
            return false;
        submission->executions = longer;
        submission->execution_capacity = capacity;
    }
    submission->executions[submission->execution_count++] = (struct execution){
        .recording = recording,
        .queue = submission->queue->handle,
        .primary_label = primary_label,
        .queue_labels = queue_labels_retain(submission->queue->labels),
    };
    return true;
}

bool submission_add(struct submission *submission, struct recording *recording)
{
    bool added = add_execution(submission, recording, NULL);
    for (const struct secondary *s = recording->secondaries; added && s; s = s->next)
        added = add_execution(submission, s->recording, s->label);
    return added;
}

/* Executions of one recording that overlap share an output. One whose executions always overlap is
 * never idle, so it moves on to another once it has records, and the first is read when those that
 * may have seen its address have finished. */
static struct output *choose_output(struct outputs *outputs, struct recording *recording)
{
    struct output *last = recording->output;
    bool is_running = last && last->owner == recording && last->users > 0;
    if (is_running && (last->has_predecessor || !output_has_records(last)))
        return last;
    struct output_need need = { recording->action_count, recording->site_count,
                                recording->writes_log };
    struct output *output = outputs_take(outputs, need, recording, last);
    if (!output)
        return is_running ? last : NULL;
    if (is_running) {
        last->successor = output;
        output->has_predecessor = true;
        output->users++;
    }
    return recording->output = output;
}

static void start_execution(struct work *work, struct execution *execution)
{
    struct recording *recording = execution->recording;
    recording->references++;
    if (recording->action_count == 0)
        return;
    struct output *output = execution->output = choose_output(&work->outputs, recording);
    recording_set_output(recording, (output ? output->block : work->outputs.nowhere)->address);
    if (output) {
        output->users++;
    } else {
        tally_add_unchecked(summary_lock(), UNCHECKED_COMMANDS,
                            "there was no memory for their records", recording->action_count);
        summary_unlock();
    }
}

static void note_oldest(struct queue *queue)
{
    const struct submission *oldest = TAILQ_FIRST(&queue->pending);
    queue->oldest_done = oldest ? done_word(oldest) : NULL;
}

void submission_start(struct submission *submission)
{
    struct queue *queue = submission->queue;
    struct work *work = &queue->device->work;
    *done_word(submission) = 0;
    submission->is_lingering = false;
    pthread_mutex_lock(&work->lock);
    for (uint32_t i = 0; i < submission->execution_count; i++)
        start_execution(work, &submission->executions[i]);
    submission->serial = ++work->serial;
    TAILQ_INSERT_TAIL(&queue->pending, submission, link);
    note_oldest(queue);
    work->pending++;
    summary_lock()->unread_submissions++;
    summary_unlock();
    pthread_mutex_unlock(&work->lock);
    watcher_wake(&work->watch);
}

static void end_execution(struct device *device, const struct execution *execution)
{
    for (struct output *output = execution->output, *next; output && --output->users == 0;
         output = next) {
        next = output->successor;
        if (next)
            next->has_predecessor = false;
        drain_output(device, execution, output);
        outputs_give_back(output);
    }
}

/* A thread that finds the oldest word set waits for the lock, and so for these reports. */
static void retire(struct submission *submission)
{
    struct queue *queue = submission->queue;
    struct device *device = queue->device;
    for (uint32_t i = 0; i < submission->execution_count; i++)
        end_execution(device, &submission->executions[i]);
    /* Only now, since a secondary's labels are in its primary. */
    for (uint32_t i = 0; i < submission->execution_count; i++) {
        queue_labels_release(submission->executions[i].queue_labels);
        recording_release(device, submission->executions[i].recording);
    }
    submission->execution_count = 0;
    device->work.has_unsaved_coverage = !coverage_save_if_due(device);
    TAILQ_REMOVE(&queue->pending, submission, link);
    TAILQ_INSERT_HEAD(&queue->spare, submission, link);
    note_oldest(queue);
    device->work.pending--;
    struct tally *tally = summary_lock();
    tally->unread_submissions -= tally->unread_submissions > 0;
    summary_unlock();
}

void submission_cancel(struct submission *submission)
{
    struct work *work = &submission->queue->device->work;
    pthread_mutex_lock(&work->lock);
    retire(submission);
    pthread_mutex_unlock(&work->lock);
}

static bool is_pending_up_to(const struct work *work, uint64_t serial)
{
    for (const struct queue *queue = work->queues; queue; queue = queue->next)
        if (!TAILQ_EMPTY(&queue->pending) && TAILQ_FIRST(&queue->pending)->serial <= serial)
            return true;
    return false;
}

/* A replaced table waits for the work that could reach it. Then it waits for the work that ran
 * beside that, whose caches may hold its old bytes and would hide the next ones. */
static void free_old_tables(struct device *device)
{
    struct work *work = &device->work;
    while ((work->replaced_tables || work->tables_in_use || work->tables_in_caches) &&
           !is_pending_up_to(work, work->tables_serial)) {
        for (struct block *table = work->tables_in_caches, *next; table; table = next) {
            next = table->next;
            heap_free(&device->inputs, table);
        }
        work->tables_in_caches = work->tables_in_use;
        work->tables_in_use = work->replaced_tables;
        work->replaced_tables = NULL;
        work->tables_serial = work->serial;
    }
}

void submissions_publish_ranges(struct device *device)
{
    if (!device->ranges.stale || !device->reads_ranges)
        return;
    pthread_mutex_lock(&device->work.lock);
    pthread_mutex_lock(&device->state_lock);
    struct block *replaced = ranges_publish(&device->ranges);
    pthread_mutex_unlock(&device->state_lock);
    for (struct block *next; replaced; replaced = next) {
        next = replaced->next;
        replaced->next = device->work.replaced_tables;
        device->work.replaced_tables = replaced;
    }
    free_old_tables(device);
    pthread_mutex_unlock(&device->work.lock);
}

static bool has_finished_work(const struct work *work)
{
    for (const struct queue *queue = work->queues; queue; queue = queue->next) {
        const atomic_uint *done = queue->oldest_done;
        if (done && *done)
            return true;
    }
    return false;
}

/* Across queues too the oldest goes first, so that reports come in the program's order. */
static void retire_finished(struct device *device, bool or_not)
{
    for (;;) {
        struct submission *oldest = NULL;
        for (struct queue *queue = device->work.queues; queue; queue = queue->next) {
            struct submission *first = TAILQ_FIRST(&queue->pending);
            if (first && (or_not || *done_word(first)) &&
                (!oldest || first->serial < oldest->serial))
                oldest = first;
        }
        if (!oldest)
            break;
        retire(oldest);
    }
    free_old_tables(device);
}

static void collect(struct device *device, bool everything)
{
    /* A device that has outlived its instance has nothing left to read. */
    if (!device->instance)
        return;
    if (everything || has_finished_work(&device->work)) {
        pthread_mutex_lock(&device->work.lock);
        retire_finished(device, everything);
        pthread_mutex_unlock(&device->work.lock);
    }
    messengers_deliver(&device->instance->messengers);
}

void submissions_poll(struct device *device)
{
    collect(device, false);
}

void submissions_abandon(struct device *device)
{
    collect(device, true);
}

VkResult submissions_observe(struct device *device, VkResult result)
{
    collect(device, result == VK_ERROR_DEVICE_LOST);
    return result;
}

static void peek_at_lingering_work(struct queue *queue)
{
    struct submission *submission = TAILQ_FIRST(&queue->pending);
    for (int n = 0; submission && n < MOST_PEEKED; n++, submission = TAILQ_NEXT(submission, link)) {
        for (uint32_t i = 0; submission->is_lingering && i < submission->execution_count; i++) {
            const struct execution *execution = &submission->executions[i];
            for (struct output *output = execution->output; output; output = output->successor)
                peek_at_output(queue->device, execution, output);
        }
        submission->is_lingering = true;
    }
}

static bool look(void *user, bool closely)
{
    struct device *device = user;
    struct work *work = &device->work;
    if (work->pending == 0 && !work->has_unsaved_coverage)
        return false;
    if ((closely || has_finished_work(work)) && pthread_mutex_trylock(&work->lock) == 0) {
        retire_finished(device, false);
        if (work->has_unsaved_coverage)
            work->has_unsaved_coverage = !coverage_save_if_due(device);
        work->outputs.look += closely;
        for (struct queue *queue = work->queues; closely && queue; queue = queue->next)
            peek_at_lingering_work(queue);
        pthread_mutex_unlock(&work->lock);
    }
    return true;
}

void submissions_finish(struct device *device)
{
    if (!lock_soon(&device->work.lock))
        return;
    retire_finished(device, false);
    for (int waited = 0; device->work.pending > 0 && waited < EXIT_PATIENCE_MS; waited++) {
        nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
        retire_finished(device, false);
    }
    retire_finished(device, true);
    pthread_mutex_unlock(&device->work.lock);
    coverage_save(device);
}

static void finish_at_exit(void *device)
{
    submissions_finish(device);
}

void submissions_init(struct device *device)
{
    pthread_mutex_init(&device->work.lock, NULL);
    device->work.watch = (struct watch){ .look = look, .finish = finish_at_exit, .user = device };
}

void queue_add(struct device *device, VkQueue handle, uint32_t family)
{
    pthread_mutex_lock(&device->work.lock);
    struct queue *queue =
        handle && !FIND(device, OBJECT_QUEUE, (uintptr_t)handle) ? malloc(sizeof(*queue)) : NULL;
    if (queue) {
        *queue = (struct queue){ device->work.queues, device, handle, family,
                                 .submit_lock = PTHREAD_MUTEX_INITIALIZER };
        TAILQ_INIT(&queue->pending);
        TAILQ_INIT(&queue->spare);
    }
    if (device_keep(device, OBJECT_QUEUE, (uintptr_t)handle, queue, free))
        device->work.queues = queue;
    pthread_mutex_unlock(&device->work.lock);
}

void queue_free(void *queue)
{
    struct queue *own = queue;
    for (struct submission *s = TAILQ_FIRST(&own->spare), *next; s; s = next) {
        next = TAILQ_NEXT(s, link);
        free(s->executions);
        free(s);
    }
    queue_labels_release(own->labels);
    own->device->next.DestroyCommandPool(own->device->handle, own->pool, NULL);
    free(own);
}
