#include "daemon/touches.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/macros.h"

/* A program counts as this many rows, which it has room for from its first. */
#define SMALLEST_CAPACITY 64

struct activity {
    struct spvd_hash id;
    struct activity *next;
    struct spvd_cache_activity done;
    struct spvd_cache_touch *slots; /* a hash table */
    size_t capacity;
};

static struct activity *activity_of(struct touches *touches, const char *program)
{
    if (touches->first && strcmp(touches->first->done.program.name, program) == 0)
        return touches->first;
    const struct spvd_hash id = spvd_hash_of((struct spvd_bytes){ program, strlen(program) });
    struct spvd_hash *found = index_find(&touches->index, &id);
    if (found)
        return CONTAINER_OF(found, struct activity, id);
    struct activity *activity =
        touches->count < TOUCHES_MAX_COUNT ? malloc(sizeof(*activity)) : NULL;
    if (!activity)
        return NULL;
    *activity = (struct activity){ .id = id, .next = touches->first };
    if (!index_add(&touches->index, &activity->id)) {
        free(activity);
        return NULL;
    }
    snprintf(activity->done.program.name, sizeof(activity->done.program.name), "%s", program);
    touches->first = activity;
    touches->count += SMALLEST_CAPACITY;
    return activity;
}

static struct spvd_cache_touch *slot_for(struct spvd_cache_touch *slots, size_t capacity,
                                         const struct spvd_hash *key)
{
    for (size_t probe = (size_t)spvd_hash_prefix(key);; probe++) {
        struct spvd_cache_touch *slot = &slots[probe & (capacity - 1)];
        if (!slot->is_set || spvd_hash_equal(&slot->key, key))
            return slot;
    }
}

static bool has_room(const struct activity *activity)
{
    return activity->done.touch_count < activity->capacity / 4 * 3;
}

static void grow(struct activity *activity)
{
    const size_t capacity = MAX(2 * activity->capacity, SMALLEST_CAPACITY);
    struct spvd_cache_touch *slots = calloc(capacity, sizeof(*slots));
    if (!slots)
        return;
    for (size_t i = 0; i < activity->capacity; i++)
        if (activity->slots[i].is_set)
            *slot_for(slots, capacity, &activity->slots[i].key) = activity->slots[i];
    free(activity->slots);
    activity->slots = slots;
    activity->capacity = capacity;
}

void touches_add(struct touches *touches, const char *program, const struct spvd_hash *key,
                 uint32_t hits)
{
    struct activity *activity = activity_of(touches, program);
    const bool is_full = touches->count >= TOUCHES_MAX_COUNT;
    if (activity && !has_room(activity) && !is_full)
        grow(activity);
    if (!activity || !activity->slots)
        return;
    struct spvd_cache_touch *slot = slot_for(activity->slots, activity->capacity, key);
    if (!slot->is_set && (is_full || !has_room(activity)))
        return;
    activity->done.touch_count += !slot->is_set;
    touches->count += !slot->is_set;
    *slot =
        (struct spvd_cache_touch){ *key, slot->hits + MIN(hits, UINT32_MAX - slot->hits), true };
}

void touches_count(struct touches *touches, const char *program, uint32_t hits, uint32_t misses)
{
    struct activity *activity = activity_of(touches, program);
    if (activity) {
        activity->done.hits += hits;
        activity->done.misses += misses;
    }
}

int touches_write(struct touches *touches, struct spvd_cache *cache, uint64_t used_us)
{
    int r = 0;
    for (struct activity *activity = touches->first; r == 0 && activity;
         activity = activity->next) {
        for (size_t i = 0, count = 0; i < activity->capacity; i++)
            if (activity->slots[i].is_set)
                activity->slots[count++] = activity->slots[i];
        activity->done.touches = activity->slots;
        r = spvd_cache_record(cache, &activity->done, used_us);
    }
    return r;
}

void touches_free(struct touches *touches)
{
    for (struct activity *activity = touches->first, *next; activity; activity = next) {
        next = activity->next;
        index_remove(&touches->index, &activity->id);
        free(activity->slots);
        free(activity);
    }
    *touches = (struct touches){ 0 };
}
