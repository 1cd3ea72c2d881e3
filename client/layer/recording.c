#include "recording.h"

#include "chain.h"
#include "client/run/settings.h"
#include "common/macros.h"

#include <spvd/shim.h>
#include <stdlib.h>

enum { FIRST_BLOCK_SIZE = 1024, LARGEST_BLOCK_SIZE = 1 << 18, FIRST_ACTION_CAPACITY = 16 };

/* Each time outputs have taken the room of this many full ones, new ones get a quarter as much, so
 * that a program with thousands of command buffers still fits. */
enum { OUTPUTS_A_STEP = 32, SMALLEST_OUTPUT = 8192 };

struct recording *recording_acquire(struct device *device, VkCommandBuffer handle)
{
    pthread_mutex_lock(&device->work_lock);
    struct recording *recording = SLIST_FIRST(&device->spare_recordings);
    if (recording)
        SLIST_REMOVE_HEAD(&device->spare_recordings, link);
    pthread_mutex_unlock(&device->work_lock);
    if (!recording && (recording = calloc(1, sizeof(*recording))))
        recording->arena = CALL_ARENA;
    if (recording) {
        recording->references = 1;
        recording->handle = handle;
    }
    return recording;
}

void recording_release(struct device *device, struct recording *recording)
{
    if (!recording || --recording->references > 0)
        return;
    for (struct secondary *s = recording->secondaries; s; s = s->next)
        recording_release(device, s->recording);
    while (recording->blocks && recording->blocks->next) {
        struct block *smaller = recording->blocks->next;
        recording->blocks->next = smaller->next;
        heap_free(&device->inputs, smaller);
    }
    recording->secondaries = recording->last_secondary = NULL;
    recording->action_count = 0;
    recording->block_used = 0;
    spvd_arena_reset(&recording->arena);
    SLIST_INSERT_HEAD(&device->spare_recordings, recording, link);
}

void recordings_finish(struct device *device)
{
    for (struct recording *r = SLIST_FIRST(&device->spare_recordings), *next; r; r = next) {
        next = SLIST_NEXT(r, link);
        spvd_arena_free(&r->arena);
        free(r->actions);
        free(r);
    }
}

/* A descriptor's offset counts from the start of the buffer, so that is what gets aligned. */
static size_t aligned_start(const struct recording *recording, size_t alignment)
{
    size_t base = (size_t)(recording->blocks->bytes - recording->blocks->chunk->bytes);
    return align_up(base + recording->block_used, alignment) - base;
}

struct piece recording_carve(struct device *device, struct recording *recording, size_t size,
                             size_t alignment)
{
    if (!recording->blocks || aligned_start(recording, alignment) + size > recording->block_size) {
        size_t block_size =
            MIN(MAX(2 * recording->block_size, FIRST_BLOCK_SIZE), LARGEST_BLOCK_SIZE);
        block_size = MAX(block_size, size + alignment);
        struct block *block = heap_alloc(&device->inputs, block_size);
        if (!block)
            return (struct piece){ 0 };
        block->next = recording->blocks;
        recording->blocks = block;
        recording->block_size = block_size;
        recording->block_used = 0;
    }
    const struct block *block = recording->blocks;
    size_t start = aligned_start(recording, alignment);
    recording->block_used = start + size;
    return (struct piece){ block->bytes + start, block->address + start, block->chunk };
}

static struct block *new_output(struct device *device, size_t size)
{
    struct block *output = heap_alloc(&device->outputs, size);
    if (output) {
        device->output_bytes += size;
        spvd_output_init(output->bytes, size, 0);
    }
    return output;
}

static bool add_output(struct device *device, struct recording *recording)
{
    size_t size = (size_t)settings.output_kib * 1024;
    for (size_t step = device->output_bytes / OUTPUTS_A_STEP / size; step > 0; step--)
        size = MAX(size / 4, SMALLEST_OUTPUT);
    recording->output = new_output(device, size);
    recording->output_size = size;
    return recording->output;
}

bool recording_swap_outputs(struct device *device, struct recording *recording)
{
    const volatile struct spvd_output *header = (void *)recording->output->bytes;
    if (!header->faults && !header->log_used && !header->dropped)
        return false;
    struct block *fresh = recording->other_output ? recording->other_output
                                                  : new_output(device, recording->output_size);
    if (!fresh)
        return false;
    recording->other_output = recording->output;
    recording->output = fresh;
    /* In one store, since shaders are reading it; but a locked one would stall a device's bus. */
    for (uint32_t i = 0; i < recording->action_count; i++)
        atomic_store_explicit((_Atomic uint64_t *)(void *)&recording->actions[i].root->output,
                              fresh->address, memory_order_release);
    return true;
}

struct action *recording_add_action(struct device *device, struct recording *recording)
{
    if (!recording->output && !add_output(device, recording))
        return NULL;
    if (recording->action_count == recording->action_capacity) {
        uint32_t capacity =
            recording->action_capacity ? 2 * recording->action_capacity : FIRST_ACTION_CAPACITY;
        struct action *actions = reallocarray(recording->actions, capacity, sizeof(*actions));
        if (!actions)
            return NULL;
        recording->actions = actions;
        recording->action_capacity = capacity;
    }
    return &recording->actions[recording->action_count++];
}

static bool append_secondary(struct recording *recording, struct recording *secondary,
                             const struct label *label)
{
    struct secondary *entry = spvd_arena_alloc(&recording->arena, 1, sizeof(*entry));
    if (!entry)
        return false;
    *entry = (struct secondary){ .recording = secondary, .label = label };
    secondary->references++;
    *(recording->last_secondary ? &recording->last_secondary->next : &recording->secondaries) =
        entry;
    recording->last_secondary = entry;
    return true;
}

bool recording_add_secondary(struct device *device, struct recording *recording,
                             struct recording *secondary, const struct label *label)
{
    pthread_mutex_lock(&device->work_lock);
    bool added = secondary->action_count == 0 || append_secondary(recording, secondary, label);
    for (const struct secondary *s = secondary->secondaries; added && s; s = s->next)
        added = append_secondary(recording, s->recording, label);
    pthread_mutex_unlock(&device->work_lock);
    return added;
}
