#include "recording.h"

#include "client/layer/vk/chain.h"
#include "common/macros.h"

#include <spvd/shim.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BLOCK_SIZE = 1024, LARGEST_BLOCK_SIZE = 1 << 18, FIRST_ACTION_CAPACITY = 16 };

enum { FEW_FAULTS = 8 };

struct recording *recording_acquire(struct recordings *pool, VkCommandBuffer handle)
{
    pthread_mutex_lock(&pool->lock);
    struct recording *recording = SLIST_FIRST(&pool->spare);
    if (recording)
        SLIST_REMOVE_HEAD(&pool->spare, link);
    pthread_mutex_unlock(&pool->lock);
    if (!recording && (recording = calloc(1, sizeof(*recording)))) {
        recording->arena = CALL_ARENA;
        reliance_log_init(&recording->reliances);
    }
    if (recording) {
        recording->pool = pool;
        recording->references = 1;
        recording->handle = handle;
        STAILQ_INIT(&recording->inspections);
        STAILQ_INIT(&recording->known_faults);
    }
    return recording;
}

static void end_turns(struct recording *recording)
{
    for (; recording->turns; recording->turns = recording->turns->next)
        object_release(recording->turns->account);
    stopwatch_give_back(recording->stopwatch);
    recording->stopwatch = NULL;
    recording->lap_count = recording->timed_commands = 0;
}

void recording_release(struct recording *recording)
{
    if (!recording || --recording->references > 0)
        return;
    for (struct secondary *s = recording->secondaries; s; s = s->next)
        recording_release(s->recording);
    while (recording->blocks && recording->blocks->next) {
        struct block *smaller = recording->blocks->next;
        recording->blocks->next = smaller->next;
        heap_free(&recording->pool->state->inputs, smaller);
    }
    for (; recording->shadows; recording->shadows = recording->shadows->next)
        shadow_release(recording->shadows->shadow);
    if (recording_has_reliances(recording))
        reliance_log_clear(recording->pool->state, &recording->reliances);
    end_turns(recording);
    recording->hides_stores = recording->has_stale_proofs = recording->has_spent_proofs = false;
    recording->alarm = (struct span){ 0 };
    recording->inherited_jobs = NULL;
    recording->first_builds = NULL;
    recording->secondaries = recording->last_secondary = NULL;
    recording->steps = recording->last_step = NULL;
    recording->action_count = recording->checked_count = 0;
    recording->site_count = recording->likely_faults = 0;
    recording->checks = 0;
    recording->last_label = NULL;
    recording->breadcrumbs = (struct breadcrumb_list){ .word = recording->breadcrumbs.word };
    memset(recording->recent_executables, 0, sizeof(recording->recent_executables));
    recording->block_used = 0;
    spvd_arena_reset(&recording->arena);
    pthread_mutex_lock(&recording->pool->lock);
    SLIST_INSERT_HEAD(&recording->pool->spare, recording, link);
    pthread_mutex_unlock(&recording->pool->lock);
}

void recordings_finish(struct recordings *pool)
{
    for (struct recording *r = SLIST_FIRST(&pool->spare), *next; r; r = next) {
        next = SLIST_NEXT(r, link);
        spvd_arena_free(&r->arena);
        reliance_log_free(&r->reliances);
        free(r->actions);
        free(r);
    }
}

/* A descriptor's offset counts from the start of the buffer, so that is what gets aligned. */
static size_t aligned_start(const struct recording *recording, size_t alignment)
{
    size_t base = block_offset(recording->blocks);
    return align_up(base + recording->block_used, alignment) - base;
}

struct span recording_allocate(struct recording *recording, size_t size, size_t alignment)
{
    if (!recording->blocks || aligned_start(recording, alignment) + size > recording->block_size) {
        size_t block_size =
            MIN(MAX(2 * recording->block_size, FIRST_BLOCK_SIZE), LARGEST_BLOCK_SIZE);
        block_size = MAX(block_size, size + alignment);
        struct block *block = heap_alloc(&recording->pool->state->inputs, block_size);
        if (!block)
            return (struct span){ 0 };
        block->next = recording->blocks;
        recording->blocks = block;
        recording->block_size = block_size;
        recording->block_used = 0;
    }
    const struct block *block = recording->blocks;
    size_t start = aligned_start(recording, alignment);
    recording->block_used = start + size;
    return (struct span){ block->bytes + start, block->address + start, block->chunk };
}

void recording_set_output(struct recording *recording, uint64_t address)
{
    if (recording->output_address == address)
        return;
    recording->output_address = address;
    /* In one store, since shaders may be reading it; but a locked one would stall a device's bus.
     */
    for (uint32_t i = 0; i < recording->action_count; i++)
        if (recording->actions[i].root)
            atomic_store_explicit((_Atomic uint64_t *)(void *)&recording->actions[i].root->output,
                                  address, memory_order_release);
}

void recording_add_sites(struct recording *recording, uint64_t executable, uint32_t site_count,
                         uint32_t checks)
{
    recording->checks |= checks;
    recording->likely_faults += MIN(site_count, FEW_FAULTS);
    uint64_t *recent =
        &recording->recent_executables[table_spread(executable) % RECENT_EXECUTABLES];
    if (*recent == executable)
        return;
    *recent = executable;
    recording->site_count += MIN(site_count, UINT32_MAX - recording->site_count);
}

struct action *recording_add_action(struct recording *recording)
{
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

bool recording_add_first_build(struct recording *recording, VkAccelerationStructureKHR structure)
{
    struct first_build *build = spvd_arena_alloc(&recording->arena, 1, sizeof(*build));
    if (!build)
        return false;
    *build = (struct first_build){ recording->first_builds, structure };
    recording->first_builds = build;
    return true;
}

static bool append_secondary(struct recording *recording, struct recording *secondary,
                             const struct label *label)
{
    struct secondary *entry = spvd_arena_alloc(&recording->arena, 1, sizeof(*entry));
    if (!entry)
        return false;
    *entry = (struct secondary){ .recording = secondary,
                                 .label = label,
                                 .actions_before = recording->action_count };
    secondary->references++;
    *(recording->last_secondary ? &recording->last_secondary->next : &recording->secondaries) =
        entry;
    recording->last_secondary = entry;
    return true;
}

bool recording_add_secondary(struct recording *recording, struct recording *secondary,
                             const struct label *label)
{
    recording->hides_stores |= secondary->hides_stores;
    bool added = (!recording_may_report(secondary) && !secondary->steps) ||
                 append_secondary(recording, secondary, label);
    for (const struct secondary *s = secondary->secondaries; added && s; s = s->next)
        added = append_secondary(recording, s->recording, label);
    for (const struct first_build *build = secondary->first_builds; added && build;
         build = build->next)
        added = recording_add_first_build(recording, build->structure);
    return added;
}
