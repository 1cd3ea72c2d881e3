#include "timeline.h"

#include "client/layer/vk/chain.h"
#include "common/macros.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 256 };

void timeline_init(struct timeline *timeline)
{
    *timeline = (struct timeline){ .first = 1, .end = 1 };
    TAILQ_INIT(&timeline->batches);
    for (int i = 0; i < LANES; i++)
        TAILQ_INIT(&timeline->running[i]);
}

void timeline_finish(struct timeline *timeline)
{
    free(timeline->entries);
}

static bool grow(struct timeline *timeline)
{
    const uint64_t capacity = MAX(2 * timeline->capacity, FIRST_CAPACITY);
    struct entry *entries = reallocarray(NULL, (size_t)capacity, sizeof(*entries));
    if (!entries)
        return false;
    for (uint64_t position = timeline->first; position < timeline->end; position++)
        entries[position & (capacity - 1)] = *timeline_at(timeline, position);
    free(timeline->entries);
    timeline->entries = entries;
    timeline->capacity = capacity;
    return true;
}

static void append(struct timeline *timeline, struct entry entry)
{
    if (timeline->end - timeline->first == timeline->capacity && !grow(timeline)) {
        timeline->has_gap = true;
        return;
    }
    timeline->entries[timeline->end++ & (timeline->capacity - 1)] = entry;
    entry.batch->end = timeline->end;
}

static void *allocate(struct timeline *timeline, struct batch *batch, size_t size)
{
    void *bytes = spvd_arena_zalloc(&batch->arena, 1, size);
    timeline->has_gap |= !bytes;
    return bytes;
}

struct batch *timeline_begin(struct timeline *timeline, uint32_t lane)
{
    struct batch *batch = malloc(sizeof(*batch));
    timeline->has_gap |= !batch;
    if (!batch)
        return NULL;
    *batch = (struct batch){ .arena = CALL_ARENA,
                             .serial = ++timeline->serial,
                             .first = timeline->end,
                             .end = timeline->end,
                             .lane = lane };
    batch->completed_at = lane == HOST_LANE ? timeline->end : NOT_COMPLETED;
    if (lane != HOST_LANE)
        TAILQ_INSERT_TAIL(&timeline->running[lane], batch, in_lane);
    TAILQ_INSERT_TAIL(&timeline->batches, batch, link);
    timeline->batch_count++;
    return batch;
}

/* It recurses as deep as the program nests command buffers, as a driver that runs them does. */
void timeline_add_run(struct timeline *timeline, struct batch *batch, struct run run)
{
    struct kept_run *kept = allocate(timeline, batch, sizeof(*kept));
    if (!kept)
        return;
    *kept = (struct kept_run){ .run = run, .next = batch->runs };
    batch->runs = kept;
    run.recording->references++;
    queue_labels_retain(run.queue_labels);
    for (const struct step *step = run.recording->steps; step; step = step->next) {
        if (step->kind != STEP_SECONDARY)
            append(timeline, (struct entry){ .batch = batch, .step = step, .run = &kept->run });
        else
            timeline_add_run(timeline, batch,
                             (struct run){ step->secondary, run.queue,
                                           run.primary_label ? run.primary_label : step->label,
                                           run.queue_labels });
    }
}

static struct semaphore_operation *add_operation(struct timeline *timeline, struct batch *batch,
                                                 struct semaphore *semaphore)
{
    struct semaphore_operation *operation = allocate(timeline, batch, sizeof(*operation));
    /* One that is not known has found no memory. */
    timeline->has_gap |= !semaphore;
    if (!operation || !semaphore)
        return NULL;
    *operation = (struct semaphore_operation){ .next = batch->operations,
                                               .batch = batch,
                                               .semaphore = object_retain(semaphore) };
    append(timeline, (struct entry){ .batch = batch, .operation = operation });
    return batch->operations = operation;
}

void timeline_wait(struct timeline *timeline, struct batch *batch, struct semaphore *semaphore,
                   uint64_t value, uint64_t stages)
{
    struct semaphore_operation *wait = add_operation(timeline, batch, semaphore);
    if (!wait)
        return;
    wait->value = semaphore->is_timeline ? value : semaphore->signalled;
    wait->stages = stages_from(stages);
    semaphore->awaited = MAX(semaphore->awaited, wait->value);
}

void timeline_signal(struct timeline *timeline, struct batch *batch, struct semaphore *semaphore,
                     uint64_t value, uint64_t stages, uint64_t follows)
{
    struct semaphore_operation *signal = add_operation(timeline, batch, semaphore);
    if (!signal)
        return;
    signal->is_signal = signal->is_unseen = true;
    signal->value = semaphore->is_timeline ? value : semaphore->signalled + 1;
    signal->previous = MIN(semaphore->signalled, MAX(signal->value, 1) - 1);
    signal->stages = stages_up_to(stages);
    signal->follows = follows;
    semaphore->signalled = MAX(semaphore->signalled, signal->value);
    if (semaphore->awaited > signal->previous)
        timeline->last_late_signal = timeline->end;

    struct semaphore_operation *earlier = TAILQ_LAST(&semaphore->unseen, unseen_signals);
    while (earlier && earlier->previous > signal->previous)
        earlier = TAILQ_PREV(earlier, unseen_signals, unseen);
    if (earlier)
        TAILQ_INSERT_AFTER(&semaphore->unseen, earlier, signal, unseen);
    else
        TAILQ_INSERT_HEAD(&semaphore->unseen, signal, unseen);
}

void timeline_set_event(struct timeline *timeline, struct batch *batch, uint64_t event)
{
    struct step *step = allocate(timeline, batch, sizeof(*step));
    if (!step)
        return;
    *step = (struct step){ .kind = STEP_SET_EVENT, .event = event, .action = NO_ACTION };
    append(timeline, (struct entry){ .batch = batch, .step = step });
    timeline->last_late_signal = timeline->end;
}

/* How much has finished. */
struct frontier {
    uint64_t serials[LANES];
    uint64_t before;
};

static void see(struct semaphore_operation *signal)
{
    if (signal->is_unseen)
        TAILQ_REMOVE(&signal->semaphore->unseen, signal, unseen);
    signal->is_unseen = false;
}

static void add_signals(struct frontier *frontier, struct semaphore *semaphore, uint64_t value)
{
    for (struct semaphore_operation *signal;
         (signal = TAILQ_FIRST(&semaphore->unseen)) && signal->previous < value; see(signal)) {
        uint64_t *serial = &frontier->serials[signal->batch->lane];
        *serial = MAX(*serial, signal->batch->serial);
        frontier->before = MAX(frontier->before, signal->follows);
    }
}

static void complete(struct timeline *timeline, struct frontier *frontier)
{
    for (uint32_t lane = 0, idle = 0; idle < LANES; lane = (lane + 1) % LANES, idle++) {
        for (struct batch *batch;
             (batch = TAILQ_FIRST(&timeline->running[lane])) &&
             (batch->serial <= frontier->serials[lane] || batch->end <= frontier->before);
             idle = 0) {
            TAILQ_REMOVE(&timeline->running[lane], batch, in_lane);
            batch->completed_at = timeline->end;
            for (const struct semaphore_operation *each = batch->operations; each;
                 each = each->next) {
                if (each->is_signal)
                    continue;
                add_signals(frontier, each->semaphore, each->value);
                if (each->semaphore->is_shared)
                    frontier->before = MAX(frontier->before, batch->first);
            }
        }
    }
}

void timeline_complete_batch(struct timeline *timeline, const struct batch *batch)
{
    struct frontier frontier = { .before = 0 };
    frontier.serials[batch->lane] = batch->serial;
    complete(timeline, &frontier);
}

void timeline_complete_lane(struct timeline *timeline, uint32_t lane)
{
    struct frontier frontier = { .before = 0 };
    frontier.serials[lane] = UINT64_MAX;
    complete(timeline, &frontier);
}

void timeline_complete_before(struct timeline *timeline, uint64_t position)
{
    complete(timeline, &(struct frontier){ .before = position });
}

void timeline_complete_signal(struct timeline *timeline, struct semaphore *semaphore,
                              uint64_t value)
{
    struct frontier frontier = { .before = 0 };
    add_signals(&frontier, semaphore, value);
    complete(timeline, &frontier);
}

void timeline_drop_oldest(struct timeline *timeline)
{
    struct batch *batch = TAILQ_FIRST(&timeline->batches);
    TAILQ_REMOVE(&timeline->batches, batch, link);
    if (batch->completed_at == NOT_COMPLETED)
        TAILQ_REMOVE(&timeline->running[batch->lane], batch, in_lane);
    for (struct semaphore_operation *each = batch->operations; each; each = each->next) {
        see(each);
        object_release(each->semaphore);
    }
    for (const struct kept_run *kept = batch->runs; kept; kept = kept->next) {
        queue_labels_release(kept->run.queue_labels);
        recording_release(kept->run.recording);
    }
    timeline->first = batch->end;
    timeline->batch_count--;
    spvd_arena_free(&batch->arena);
    free(batch);
}
