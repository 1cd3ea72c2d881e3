#include "daemon/touches.h"

#include <stdlib.h>

#include "common/macros.h"

#define SMALLEST_CAPACITY 256

static struct spvd_cache_touch *slot_for(const struct touches *touches, const struct spvd_hash *key)
{
    for (size_t probe = (size_t)spvd_hash_prefix(key);; probe++) {
        struct spvd_cache_touch *slot = &touches->slots[probe & (touches->capacity - 1)];
        if (slot->hits == 0 || spvd_hash_equal(&slot->key, key))
            return slot;
    }
}

static bool has_room(const struct touches *touches)
{
    return touches->count < touches->capacity / 4 * 3;
}

static void grow(struct touches *touches)
{
    struct touches grown = { .capacity = MAX(2 * touches->capacity, SMALLEST_CAPACITY),
                             .count = touches->count };
    grown.slots = calloc(grown.capacity, sizeof(*grown.slots));
    if (!grown.slots)
        return;
    for (size_t i = 0; i < touches->capacity; i++)
        if (touches->slots[i].hits > 0)
            *slot_for(&grown, &touches->slots[i].key) = touches->slots[i];
    free(touches->slots);
    *touches = grown;
}

void touches_add(struct touches *touches, const struct spvd_hash *key, uint32_t hits)
{
    if (!has_room(touches) && touches->count < TOUCHES_MAX_COUNT)
        grow(touches);
    if (!touches->slots || hits == 0)
        return;
    struct spvd_cache_touch *slot = slot_for(touches, key);
    if (slot->hits == 0 && !has_room(touches))
        return;
    touches->count += slot->hits == 0;
    slot->key = *key;
    slot->hits += MIN(hits, UINT32_MAX - slot->hits);
}

void touches_gather(struct touches *touches)
{
    for (size_t i = 0, count = 0; i < touches->capacity; i++)
        if (touches->slots[i].hits > 0)
            touches->slots[count++] = touches->slots[i];
}

void touches_free(struct touches *touches)
{
    free(touches->slots);
    *touches = (struct touches){ 0 };
}
