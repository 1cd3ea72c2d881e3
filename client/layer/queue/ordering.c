#include "ordering.h"

#include "client/layer/vk/chain.h"
#include "common/macros.h"

static struct timeline *lock_timeline(struct work *work)
{
    pthread_mutex_lock(&work->lock);
    return &work->hazards->timeline;
}

static void judge_and_unlock(struct work *work)
{
    hazards_judge(work->hazards, work->reader.messengers);
    pthread_mutex_unlock(&work->lock);
}

static struct semaphore *semaphore_of(struct work *work, VkSemaphore handle)
{
    return FIND(work->reader.state, OBJECT_SEMAPHORE, handle);
}

static struct semaphore *fence_of(struct work *work, VkFence handle)
{
    return FIND(work->reader.state, OBJECT_FENCE, handle);
}

static bool is_pending(const struct work *work, uint32_t lane, uint64_t before)
{
    for (const struct queue *queue = work->queues; queue; queue = queue->next) {
        const struct submission *oldest = TAILQ_FIRST(&queue->pending);
        if (queue->lane == lane && oldest && oldest->position < before)
            return true;
    }
    return false;
}

/* Of each lane, what has finished as far as the layer can tell. */
static void complete_finished(struct work *work, bool only_shared)
{
    struct timeline *timeline = &work->hazards->timeline;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        const struct batch *last = NULL;
        for (const struct batch *batch = TAILQ_FIRST(&timeline->running[lane]);
             batch && !is_pending(work, lane, batch->end); batch = TAILQ_NEXT(batch, in_lane))
            if (!only_shared || batch->signals_shared)
                last = batch;
        if (last)
            timeline_complete_batch(timeline, last);
    }
}

static void add_signal(struct timeline *timeline, struct batch *batch, struct semaphore *semaphore,
                       uint64_t value, uint64_t stages)
{
    timeline_signal(timeline, batch, semaphore, value, stages, 0);
    batch->signals_shared |= semaphore && semaphore->is_shared;
}

static void fill(struct work *work, struct batch *batch, const struct batch_plan *plan)
{
    struct timeline *timeline = &work->hazards->timeline;
    for (const struct semaphore_use *use = plan->waits; use < plan->waits + plan->wait_count; use++)
        timeline_wait(timeline, batch, semaphore_of(work, use->semaphore), use->value, use->stages);
    for (uint32_t i = 0; i < plan->run_count; i++)
        timeline_add_run(timeline, batch, plan->runs[i]);
    for (const struct semaphore_use *use = plan->signals; use < plan->signals + plan->signal_count;
         use++)
        add_signal(timeline, batch, semaphore_of(work, use->semaphore), use->value, use->stages);
    if (plan->fence)
        add_signal(timeline, batch, fence_of(work, plan->fence), 0, STAGE(ALL_COMMANDS));
    work->has_shared_signals |= batch->signals_shared;
}

struct batch *ordering_submit(struct queue *queue, const struct batch_plan *plan,
                              struct submission *submission)
{
    struct work *work = queue->work;
    struct timeline *timeline = lock_timeline(work);
    if (submission)
        submission->position = timeline->end;
    /* The host may have waited for a shared semaphore or fence in ways that the layer does not see.
     */
    if (work->has_shared_signals)
        complete_finished(work, true);
    struct batch *batch = timeline_begin(timeline, queue->lane);
    if (batch)
        fill(work, batch, plan);
    if (batch && hazards_survey(work->hazards, batch) && submission) {
        const struct history *marks = submission->marks = histories_take(&work->marks);
        hazards_start(work->hazards, batch, marks ? marks->memory.address : 0,
                      marks ? marks->order : 0);
        submission->batch = batch;
        batch = NULL;
    }
    pthread_mutex_unlock(&work->lock);
    return batch;
}

void ordering_settle(struct work *work, struct batch *const *batches, uint32_t count,
                     bool were_refused)
{
    lock_timeline(work);
    for (uint32_t i = 0; i < count; i++) {
        if (!batches[i])
            continue;
        batches[i]->is_void = were_refused;
        hazards_finish(work->hazards, batches[i]);
    }
    judge_and_unlock(work);
}

/* NULL if memory ran out. */
static struct batch *begin_on_host(struct timeline *timeline)
{
    struct batch *batch = timeline_begin(timeline, HOST_LANE);
    if (batch)
        batch->is_ready = true;
    return batch;
}

void ordering_host_signals(struct work *work, VkSemaphore semaphore, uint64_t value)
{
    struct timeline *timeline = lock_timeline(work);
    struct batch *batch = begin_on_host(timeline);
    if (batch)
        timeline_signal(timeline, batch, semaphore_of(work, semaphore), value, 0, 0);
    judge_and_unlock(work);
}

void ordering_host_sets(struct work *work, VkEvent event)
{
    struct timeline *timeline = lock_timeline(work);
    struct batch *batch = begin_on_host(timeline);
    if (batch)
        timeline_set_event(timeline, batch, KEY(event));
    judge_and_unlock(work);
}

void ordering_presents(struct work *work, const VkPresentInfoKHR *info)
{
    const VkSwapchainPresentFenceInfoEXT *fences =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_FENCE_INFO_EXT);
    struct timeline *timeline = lock_timeline(work);
    const uint64_t position = timeline->end;
    struct batch *batch = fences ? begin_on_host(timeline) : NULL;
    for (uint32_t i = 0; i < info->swapchainCount; i++) {
        work->presents[work->present_count++ % REMEMBERED_PRESENTS] =
            (struct presented){ KEY(info->pSwapchains[i]), position, info->pImageIndices[i] };
        if (batch && fences->pFences[i])
            timeline_signal(timeline, batch, fence_of(work, fences->pFences[i]), 0, 0, position);
    }
    judge_and_unlock(work);
}

/* All that was submitted before an image's presentation is taken to have finished with it. */
static uint64_t last_presented(const struct work *work, VkSwapchainKHR swapchain, uint32_t image)
{
    const struct presented *each = NULL;
    for (uint64_t age = 1; age <= MIN(work->present_count, REMEMBERED_PRESENTS); age++) {
        each = &work->presents[(work->present_count - age) % REMEMBERED_PRESENTS];
        if (each->swapchain == KEY(swapchain) && each->image == image)
            return each->position;
    }
    return each && work->present_count >= REMEMBERED_PRESENTS ? each->position : 0;
}

void ordering_acquires(struct work *work, VkSwapchainKHR swapchain, uint32_t image,
                       VkSemaphore semaphore, VkFence fence)
{
    struct timeline *timeline = lock_timeline(work);
    struct batch *batch = begin_on_host(timeline);
    const uint64_t follows = last_presented(work, swapchain, image);
    if (batch && semaphore)
        timeline_signal(timeline, batch, semaphore_of(work, semaphore), 0, 0, follows);
    if (batch && fence)
        timeline_signal(timeline, batch, fence_of(work, fence), 0, 0, follows);
    judge_and_unlock(work);
}

void ordering_host_sees(struct work *work, VkSemaphore handle, uint64_t value)
{
    struct timeline *timeline = lock_timeline(work);
    struct semaphore *semaphore = semaphore_of(work, handle);
    if (semaphore)
        timeline_complete_signal(timeline, semaphore, value);
    if (semaphore && semaphore->is_shared)
        complete_finished(work, false);
    judge_and_unlock(work);
}

void ordering_host_sees_fences(struct work *work, const VkFence *fences, uint32_t count)
{
    struct timeline *timeline = lock_timeline(work);
    for (uint32_t i = 0; i < count; i++) {
        struct semaphore *fence = fence_of(work, fences[i]);
        if (fence)
            timeline_complete_signal(timeline, fence, UINT64_MAX);
        if (fence && fence->is_shared)
            complete_finished(work, false);
    }
    judge_and_unlock(work);
}

void ordering_host_sees_idle(struct queue *queue)
{
    timeline_complete_lane(lock_timeline(queue->work), queue->lane);
    judge_and_unlock(queue->work);
}

void ordering_host_sees_any(struct work *work, bool unfinished_too)
{
    struct timeline *timeline = lock_timeline(work);
    if (unfinished_too)
        timeline_complete_before(timeline, timeline->end);
    else
        complete_finished(work, false);
    judge_and_unlock(work);
}
