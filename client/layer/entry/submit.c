/* Queues, and the commands that hand them work. */
#include "client/layer/queue/submit.h"
#include "client/layer/queue/ordering.h"
#include "client/layer/report/summary.h"
#include "client/layer/state/first_builds.h"
#include "client/layer/state/shadowing.h"
#include "client/layer/vk/chain.h"
#include "handles.h"

#include <string.h>

void hook_GetDeviceQueue(VkDevice handle, uint32_t family, uint32_t index, VkQueue *out)
{
    struct device *device = device_of(handle);
    device->gpu.next.GetDeviceQueue(handle, family, index, out);
    queue_add(&device->work, *out, family);
}

void hook_GetDeviceQueue2(VkDevice handle, const VkDeviceQueueInfo2 *info, VkQueue *out)
{
    struct device *device = device_of(handle);
    device->gpu.next.GetDeviceQueue2(handle, info, out);
    queue_add(&device->work, *out, info->queueFamilyIndex);
}

/* One call of vkQueueSubmit, vkQueueSubmit2 or vkQueueBindSparse. */
struct call {
    struct device *device;
    struct queue *queue;
    struct spvd_arena arena;
    struct submission **started; /* one for each batch, or NULL */
    uint32_t batch_count;
    struct command_counts counts;
    bool out_of_memory;

    /* Under `hazard`. */
    bool is_ordered;
    uint64_t serial;
    struct batch_plan plan;   /* of the current batch */
    struct batch **to_settle; /* one for each batch and one for the fence, or NULL */
};

static void *begin_call(struct call *call, VkQueue queue, const void *batches, uint32_t count,
                        size_t size)
{
    struct device *device = device_of(queue);
    *call = (struct call){
        .device = device,
        .queue = FIND(&device->state, OBJECT_QUEUE, (uintptr_t)queue),
        .arena = CALL_ARENA,
    };
    /* A command buffer that is submitted again must have been read first. */
    work_poll(&device->work);
    work_publish_ranges(&device->work);
    if (call->queue)
        pthread_mutex_lock(&call->queue->submit_lock);
    call->started = spvd_arena_zalloc(&call->arena, count + 1, sizeof(void *));
    call->to_settle = spvd_arena_zalloc(&call->arena, count + 1, sizeof(void *));
    call->batch_count = call->started ? count : 0;
    call->is_ordered = device->work.hazards && call->queue && call->to_settle;
    call->serial = call->is_ordered ? ++device->work.call_count : 0;
    void *copy = copy_array(&call->arena, batches, count, 0, size);
    call->out_of_memory = !copy || !call->started || !call->to_settle;
    return copy;
}

/* Returns whether there is a plan to fill in. */
static bool begin_plan(struct call *call, uint32_t waits, uint32_t runs, uint32_t signals)
{
    if (!call->is_ordered)
        return false;
    struct batch_plan *plan = &call->plan;
    *plan = (struct batch_plan){
        .waits = spvd_arena_alloc(&call->arena, (size_t)waits + 1, sizeof(*plan->waits)),
        .signals = spvd_arena_alloc(&call->arena, (size_t)signals + 1, sizeof(*plan->signals)),
        .runs = spvd_arena_alloc(&call->arena, (size_t)runs + 1, sizeof(*plan->runs)),
        .wait_count = waits,
        .signal_count = signals,
    };
    call->out_of_memory |= !plan->waits || !plan->signals || !plan->runs;
    return !call->out_of_memory;
}

/* stages is NULL for all. */
static void plan_old_semaphores(struct call *call, const void *chain, const VkSemaphore *waits,
                                const VkPipelineStageFlags *stages, const VkSemaphore *signals)
{
    const struct batch_plan *plan = &call->plan;
    const VkTimelineSemaphoreSubmitInfo *values =
        chain_find(chain, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    for (uint32_t i = 0; i < plan->wait_count; i++) {
        const bool has_value =
            values && values->pWaitSemaphoreValues && i < values->waitSemaphoreValueCount;
        plan->waits[i] =
            (struct semaphore_use){ waits[i], has_value ? values->pWaitSemaphoreValues[i] : 0,
                                    stages ? stages[i] : STAGE(ALL_COMMANDS) };
    }
    for (uint32_t i = 0; i < plan->signal_count; i++) {
        const bool has_value =
            values && values->pSignalSemaphoreValues && i < values->signalSemaphoreValueCount;
        plan->signals[i] =
            (struct semaphore_use){ signals[i], has_value ? values->pSignalSemaphoreValues[i] : 0,
                                    STAGE(ALL_COMMANDS) };
    }
}

static void plan_semaphores(struct semaphore_use *uses, const VkSemaphoreSubmitInfo *infos,
                            uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        uses[i] = (struct semaphore_use){ infos[i].semaphore, infos[i].value, infos[i].stageMask };
}

static void plan_run(struct call *call, struct recording *recording)
{
    work_await_earlier_run(&call->device->work, recording, call->serial);
    call->plan.runs[call->plan.run_count++] = (struct run){
        .recording = recording,
        .queue = (VkQueue)(uintptr_t)call->queue->object.handle,
        .queue_labels = queue_labels_retain(call->queue->labels),
    };
}

static void submit_plan(struct call *call, uint32_t batch)
{
    if (!call->out_of_memory)
        call->to_settle[batch] = ordering_submit(call->queue, &call->plan, call->started[batch]);
    while (call->plan.run_count > 0)
        queue_labels_release(call->plan.runs[--call->plan.run_count].queue_labels);
}

/* Returns whether the driver can be called. */
static bool add_fence(struct call *call, VkFence fence)
{
    if (fence && begin_plan(call, 0, 0, 0)) {
        call->plan.fence = fence;
        submit_plan(call, call->batch_count);
    }
    return !call->out_of_memory;
}

static void gather(struct call *call, uint32_t batch, VkCommandBuffer handle)
{
    const struct command_buffer *commands = command_buffer_of(handle);
    struct recording *recording = commands ? commands->recording : NULL;
    if (commands)
        command_counts_add(&call->counts, commands->counts);
    if (!recording || !recorder_is_prepared(commands->recorder))
        return;
    if (recording->hides_stores)
        written_excuse_stores(&call->device->state.written);
    for (const struct first_build *build = recording->first_builds; build; build = build->next)
        first_builds_note(&call->device->state, build->structure);
    if (call->is_ordered && !call->out_of_memory)
        plan_run(call, recording);
    if (recording_may_report(recording) || recording->secondaries) {
        if (!call->started[batch] && call->queue)
            call->started[batch] = submission_begin(call->queue);
        call->out_of_memory |=
            !call->started[batch] || !submission_add(call->started[batch], recording);
    }
    if (recording->last_label && call->queue)
        queue_labels_advance(&call->queue->labels, recording->last_label);
}

/* Returns none for a batch that is not watched. */
static struct added_commands start_batch(struct call *call, uint32_t batch, bool has_waits)
{
    struct added_commands added = { 0 };
    if (call->is_ordered)
        submit_plan(call, batch);
    struct submission *submission = call->started[batch];
    if (call->queue && (has_waits || !submission))
        call->queue->may_wait = true;
    if (!submission)
        return added;
    added = submission_start(submission, &call->arena);
    call->out_of_memory |= !added.commands;
    return added;
}

/* Copies an array with an element for each command buffer, and adds the layer's, which are all
 * like the model. */
static void *make_room(struct call *call, struct added_commands added, const void *array,
                       uint32_t count, const void *model, size_t size)
{
    char *all = spvd_arena_alloc(&call->arena, (size_t)count + added.count, size);
    call->out_of_memory |= !all;
    for (size_t i = 0; all && i < (size_t)count + added.count; i++) {
        const size_t given = i - added.before_count;
        memcpy(all + i * size, given < count ? (const char *)array + given * size : model, size);
    }
    return all;
}

static uint32_t place_of(struct added_commands added, uint32_t index, uint32_t given_count)
{
    return index < added.before_count ? index : index + given_count;
}

static VkResult end_call(struct call *call, VkResult result)
{
    for (uint32_t i = 0; result < 0 && result != VK_ERROR_DEVICE_LOST && i < call->batch_count; i++)
        if (call->started[i])
            submission_cancel(call->started[i]);
    if (result >= 0 && call->counts.commands > 0) {
        command_counts_add(&summary_lock()->counts, call->counts);
        summary_unlock();
    }
    /* The device may have been lost before it saw these. */
    for (uint32_t i = 0; result == VK_ERROR_DEVICE_LOST && i < call->batch_count; i++)
        if (call->started[i])
            *started_word(call->started[i]) = 0;
    if (call->is_ordered)
        ordering_settle(&call->device->work, call->to_settle, call->batch_count + 1, result < 0);
    if (call->queue)
        pthread_mutex_unlock(&call->queue->submit_lock);
    spvd_arena_free(&call->arena);
    if (result == VK_ERROR_DEVICE_LOST)
        work_observe(&call->device->work, result);
    return result;
}

static void add_device_masks(struct call *call, VkSubmitInfo *batch, struct added_commands added)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO;
    if (!chain_find(batch->pNext, type))
        return;
    VkDeviceGroupSubmitInfo *group = chain_edit(&call->arena, &batch->pNext, type, sizeof(*group));
    uint32_t *masks = group ? make_room(call, added, group->pCommandBufferDeviceMasks,
                                        group->commandBufferCount, &(uint32_t){ 1 }, sizeof(*masks))
                            : NULL;
    call->out_of_memory |= !masks;
    if (masks) {
        group->commandBufferCount += added.count;
        group->pCommandBufferDeviceMasks = masks;
    }
}

VkResult hook_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *given, VkFence fence)
{
    struct call call;
    VkSubmitInfo *batches = begin_call(&call, queue, given, count, sizeof(*given));
    for (uint32_t i = 0; !call.out_of_memory && i < count; i++) {
        VkSubmitInfo *batch = &batches[i];
        if (begin_plan(&call, batch->waitSemaphoreCount, batch->commandBufferCount,
                       batch->signalSemaphoreCount))
            plan_old_semaphores(&call, batch->pNext, batch->pWaitSemaphores,
                                batch->pWaitDstStageMask, batch->pSignalSemaphores);
        for (uint32_t k = 0; k < batch->commandBufferCount; k++)
            gather(&call, i, batch->pCommandBuffers[k]);
        const struct added_commands added = start_batch(&call, i, batch->waitSemaphoreCount > 0);
        VkCommandBuffer *all =
            added.count ? make_room(&call, added, batch->pCommandBuffers, batch->commandBufferCount,
                                    added.commands, sizeof(VkCommandBuffer))
                        : NULL;
        if (all) {
            for (uint32_t k = 0; k < added.count; k++)
                all[place_of(added, k, batch->commandBufferCount)] = added.commands[k];
            batch->commandBufferCount += added.count;
            batch->pCommandBuffers = all;
            add_device_masks(&call, batch, added);
        }
    }
    return end_call(&call, !add_fence(&call, fence)
                               ? VK_ERROR_OUT_OF_HOST_MEMORY
                               : call.device->gpu.next.QueueSubmit(queue, count, batches, fence));
}

/* A signal that waits for some stages only could overtake the marker. */
static void widen_signals(struct call *call, VkSubmitInfo2 *batch)
{
    VkSemaphoreSubmitInfo *signals =
        copy_array(&call->arena, batch->pSignalSemaphoreInfos, batch->signalSemaphoreInfoCount, 0,
                   sizeof(*signals));
    call->out_of_memory |= !signals;
    for (uint32_t i = 0; signals && i < batch->signalSemaphoreInfoCount; i++)
        signals[i].stageMask |= VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT;
    batch->pSignalSemaphoreInfos = signals;
}

VkResult hook_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *given, VkFence fence)
{
    struct call call;
    VkSubmitInfo2 *batches = begin_call(&call, queue, given, count, sizeof(*given));
    for (uint32_t i = 0; !call.out_of_memory && i < count; i++) {
        VkSubmitInfo2 *batch = &batches[i];
        if (begin_plan(&call, batch->waitSemaphoreInfoCount, batch->commandBufferInfoCount,
                       batch->signalSemaphoreInfoCount)) {
            plan_semaphores(call.plan.waits, batch->pWaitSemaphoreInfos, call.plan.wait_count);
            plan_semaphores(call.plan.signals, batch->pSignalSemaphoreInfos,
                            call.plan.signal_count);
        }
        for (uint32_t k = 0; k < batch->commandBufferInfoCount; k++)
            gather(&call, i, batch->pCommandBufferInfos[k].commandBuffer);
        const struct added_commands added =
            start_batch(&call, i, batch->waitSemaphoreInfoCount > 0);
        const VkCommandBufferSubmitInfo model = {
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO
        };
        VkCommandBufferSubmitInfo *all =
            added.count ? make_room(&call, added, batch->pCommandBufferInfos,
                                    batch->commandBufferInfoCount, &model, sizeof(*all))
                        : NULL;
        if (all) {
            for (uint32_t k = 0; k < added.count; k++)
                all[place_of(added, k, batch->commandBufferInfoCount)].commandBuffer =
                    added.commands[k];
            batch->commandBufferInfoCount += added.count;
            batch->pCommandBufferInfos = all;
            widen_signals(&call, batch);
        }
    }
    return end_call(&call, !add_fence(&call, fence)
                               ? VK_ERROR_OUT_OF_HOST_MEMORY
                               : call.device->gpu.next.QueueSubmit2(queue, count, batches, fence));
}

/* What is written through a sparse buffer is written in any other buffer that has those bytes. */
static void expose_sparse_memory(struct state *state, const VkBindSparseInfo *info)
{
    for (uint32_t i = 0; i < info->bufferBindCount; i++) {
        for (uint32_t k = 0; k < info->pBufferBinds[i].bindCount; k++) {
            const VkSparseMemoryBind *bind = &info->pBufferBinds[i].pBinds[k];
            shadowing_expose(FIND(state, OBJECT_MEMORY, bind->memory), bind->memoryOffset,
                             bind->size);
        }
    }
}

VkResult hook_QueueBindSparse(VkQueue queue, uint32_t count, const VkBindSparseInfo *given,
                              VkFence fence)
{
    struct call call;
    begin_call(&call, queue, given, count, sizeof(*given));
    if (call.queue)
        call.queue->may_wait = true;
    for (uint32_t i = 0; !call.out_of_memory && i < count; i++) {
        expose_sparse_memory(&call.device->state, &given[i]);
        if (!begin_plan(&call, given[i].waitSemaphoreCount, 0, given[i].signalSemaphoreCount))
            continue;
        plan_old_semaphores(&call, given[i].pNext, given[i].pWaitSemaphores, NULL,
                            given[i].pSignalSemaphores);
        submit_plan(&call, i);
    }
    return end_call(&call, !add_fence(&call, fence)
                               ? VK_ERROR_OUT_OF_HOST_MEMORY
                               : call.device->gpu.next.QueueBindSparse(queue, count, given, fence));
}
