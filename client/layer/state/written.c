#include "written.h"

#include "client/layer/report/unchecked.h"
#include "common/macros.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_NUMBER = sizeof(struct spvd_written) / sizeof(struct spvd_shadow_memory),
    MOST_SHADOWS = 1 << 16,
    TAG_STEP = 2 * SPVD_TAG_IS_FOR_STORES,

    /* Small ones lie in mapped memory. Each other takes one of the device's few allocations. */
    SMALL_SIZE = 64 << 10,
    MOST_SMALL_SIZE = 32 << 20,
    MOST_LARGE = 1024,
    SHARE_OF_ALLOCATIONS = 4,
    MOST_WORDS = 1 << 29,
};

struct shadow_slot {
    struct shadow *shadow; /* NULL once its resource counts as written */
    uint32_t next_free;
};

static struct spvd_written *head_of(const struct written *written)
{
    return (struct spvd_written *)(void *)written->table->bytes;
}

static struct spvd_shadow_memory *row_of(const struct written *written, uint32_t number)
{
    return (struct spvd_shadow_memory *)(void *)written->table->bytes + number;
}

static uint64_t payload_of(const void *owner)
{
    const struct shadow *shadow = owner;
    return shadow ? shadow->range.size << 32 | shadow->id.number : SPVD_SHADOW_NONE;
}

bool written_start(struct written *written, struct heap *heap, uint32_t salt)
{
    /* New memory may hold the tags of an earlier process. */
    *written = (struct written){ .heap = heap,
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .slots = calloc(MOST_SHADOWS, sizeof(*written->slots)),
                                 .slot_count = FIRST_NUMBER,
                                 .newest_tag = salt / 2 | (TAG_STEP - 1) };
    if (!written->slots || !range_tree_init(&written->ranges, heap) ||
        !(written->table = heap_alloc(heap, MOST_SHADOWS * sizeof(struct spvd_shadow_memory))))
        return false;
    written->ranges.payload_of = payload_of;
    *head_of(written) = (struct spvd_written){ .sure_levels = UINT8_MAX };
    return true;
}

static void free_shadows(struct written *written, struct shadows *list)
{
    for (struct shadow *shadow = LIST_FIRST(list), *next; shadow; shadow = next) {
        next = LIST_NEXT(shadow, link);
        *(shadow->block ? &written->small_size : &written->large_size) -= shadow->size;
        written->large_count -= !shadow->block;
        heap_free(written->heap, shadow->block);
        gpu_free_local(written->heap->gpu, &shadow->own);
        free(shadow);
    }
    LIST_INIT(list);
}

void written_finish(struct written *written, struct shadows *leaving)
{
    free_shadows(written, leaving);
    free_shadows(written, &written->released);
    range_tree_finish(&written->ranges);
    free(written->slots);
}

static void release(struct shadow *shadow)
{
    if (--shadow->references > 0)
        return;
    LIST_INSERT_HEAD(&shadow->written->released, shadow, link);
    shadow->written->has_released = true;
}

static struct shadow *find(const struct written *written, struct shadow_id id)
{
    struct shadow *shadow = written->slots[id.number].shadow;
    return shadow && shadow->id.tag == id.tag ? shadow : NULL;
}

static void stop_following(struct shadow *shadow)
{
    if (!shadow)
        return;
    struct written *written = shadow->written;
    row_of(written, shadow->id.number)->tag = 0;
    written->slots[shadow->id.number].shadow = NULL;
    if (shadow->range.address) {
        range_tree_remove(&written->ranges, shadow->range.address, shadow);
        written->has_stale_ranges = true;
    }
    if (!shadow->block)
        LIST_REMOVE(shadow, link);
    release(shadow);
}

/* The device clears the tag of a buffer that one transfer has filled. */
static void let_go_of_large(struct written *written, bool only_whole)
{
    for (struct shadow *shadow = LIST_FIRST(&written->large), *next; shadow; shadow = next) {
        next = LIST_NEXT(shadow, link);
        if (!only_whole || row_of(written, shadow->id.number)->tag == 0)
            stop_following(shadow);
    }
}

/* Returns the address of its words, or 0. */
static uint64_t allocate(struct written *written, struct shadow *shadow)
{
    const struct gpu *gpu = written->heap->gpu;
    if (shadow->size <= SMALL_SIZE && written->small_size + shadow->size <= MOST_SMALL_SIZE &&
        (shadow->block = heap_alloc(written->heap, (size_t)shadow->size))) {
        written->small_size += shadow->size;
        return shadow->block->address;
    }
    let_go_of_large(written, true);
    if (written->has_no_room ||
        written->large_count >=
            MIN(MOST_LARGE, gpu->limits.maxMemoryAllocationCount / SHARE_OF_ALLOCATIONS) ||
        !gpu_create_local(gpu, shadow->size, written->large_size, &shadow->own))
        return 0;
    written->large_size += shadow->size;
    written->large_count++;
    LIST_INSERT_HEAD(&written->large, shadow, link);
    return shadow->own.address;
}

static uint32_t take_number(struct written *written)
{
    const uint32_t number = written->first_free;
    if (!number)
        return written->slot_count++;
    written->first_free = written->slots[number].next_free;
    return number;
}

static struct shadow_id add(struct written *written, uint64_t word_count, bool is_for_stores,
                            struct spvd_range range)
{
    if (word_count >= MOST_WORDS || written->newest_tag == UINT32_MAX ||
        (!written->first_free && written->slot_count == MOST_SHADOWS))
        return (struct shadow_id){ 0 };
    struct shadow *shadow = calloc(1, sizeof(*shadow));
    if (shadow)
        *shadow = (struct shadow){ .written = written, .references = 1, .size = 4 * word_count };
    const uint64_t words = shadow ? allocate(written, shadow) : 0;
    if (!words) {
        free(shadow);
        return (struct shadow_id){ 0 };
    }
    const struct shadow_id id = shadow->id = (struct shadow_id){
        take_number(written), written->newest_tag + 1 + (is_for_stores ? SPVD_TAG_IS_FOR_STORES : 0)
    };
    head_of(written)->newest_tag = written->newest_tag += TAG_STEP;
    written->newest_for_stores = is_for_stores ? id.tag : written->newest_for_stores;
    written->slots[id.number].shadow = shadow;
    *row_of(written, id.number) =
        (struct spvd_shadow_memory){ words, id.tag, (uint32_t)word_count };
    if (range.address && !range_tree_insert(&written->ranges, range, shadow)) {
        stop_following(shadow);
    } else if (range.address) {
        shadow->range = range;
        written->has_stale_ranges = true;
    }
    return id;
}

struct shadow_id written_add(struct written *written, uint64_t word_count, bool is_for_stores,
                             struct spvd_range range)
{
    if (!written->table)
        return (struct shadow_id){ 0 };
    pthread_mutex_lock(&written->lock);
    const bool is_wanted = !written->has_given_up;
    const struct shadow_id id =
        is_wanted ? add(written, word_count, is_for_stores, range) : (struct shadow_id){ 0 };
    pthread_mutex_unlock(&written->lock);
    if (is_wanted && !id.number)
        count_unchecked(UNCHECKED_DETAILS,
                        "a resource is taken for written, as its shadow found no room", 1);
    return id;
}

void written_mark_whole(struct written *written, struct shadow_id id)
{
    if (!id.number)
        return;
    pthread_mutex_lock(&written->lock);
    stop_following(find(written, id));
    pthread_mutex_unlock(&written->lock);
}

void written_remove(struct written *written, struct shadow_id id)
{
    if (!id.number)
        return;
    pthread_mutex_lock(&written->lock);
    stop_following(find(written, id));
    written->slots[id.number].next_free = written->first_free;
    written->first_free = id.number;
    pthread_mutex_unlock(&written->lock);
}

struct shadow *written_hold(struct written *written, struct shadow_id id)
{
    if (!id.number)
        return NULL;
    pthread_mutex_lock(&written->lock);
    struct shadow *shadow = find(written, id);
    if (shadow)
        shadow->references++;
    pthread_mutex_unlock(&written->lock);
    return shadow;
}

void shadow_release(struct shadow *shadow)
{
    struct written *written = shadow->written;
    pthread_mutex_lock(&written->lock);
    release(shadow);
    pthread_mutex_unlock(&written->lock);
}

void written_excuse_stores(struct written *written)
{
    if (!written->table)
        return;
    pthread_mutex_lock(&written->lock);
    const bool is_news = written->newest_for_stores > written->excused_tag;
    if (is_news)
        head_of(written)->excused_by_host = written->excused_tag = written->newest_tag;
    pthread_mutex_unlock(&written->lock);
    if (is_news)
        count_unchecked(
            UNCHECKED_DETAILS,
            "an unchecked shader ran, so all that shaders can write is taken for written", 1);
}

void written_excuse_all(struct written *written, const char *reason, bool for_ever)
{
    if (!written->table)
        return;
    pthread_mutex_lock(&written->lock);
    const bool is_news = !written->has_given_up;
    written->has_given_up |= for_ever;
    head_of(written)->excused = written->newest_tag;
    pthread_mutex_unlock(&written->lock);
    if (is_news)
        count_unchecked(UNCHECKED_DETAILS, reason, 1);
}

void written_set_sure_levels(struct written *written, uint32_t count)
{
    if (written->table)
        head_of(written)->sure_levels = count;
}

struct block *written_publish_ranges(struct written *written)
{
    if (!written->has_stale_ranges)
        return NULL;
    pthread_mutex_lock(&written->lock);
    const uint64_t top = range_tree_publish(&written->ranges);
    struct block *replaced = range_tree_show(&written->ranges, &head_of(written)->ranges, top,
                                             &written->has_stale_ranges, !top);
    pthread_mutex_unlock(&written->lock);
    if (!top)
        written_excuse_all(
            written, "all is taken for written, as the shadows' addresses found no room", false);
    return replaced;
}

bool written_give_up_memory(struct written *written)
{
    if (!written->table)
        return false;
    pthread_mutex_lock(&written->lock);
    const uint32_t count = written->large_count;
    written->has_no_room = true;
    let_go_of_large(written, false);
    pthread_mutex_unlock(&written->lock);
    if (count)
        count_unchecked(
            UNCHECKED_DETAILS,
            "a resource is taken for written, as the program needed its shadow's memory", count);
    return count > 0;
}

void written_free_and_renew(struct written *written, struct shadows *leaving)
{
    if (!written->table)
        return;
    pthread_mutex_lock(&written->lock);
    free_shadows(written, leaving);
    for (struct shadow *shadow; (shadow = LIST_FIRST(&written->released));) {
        LIST_REMOVE(shadow, link);
        LIST_INSERT_HEAD(leaving, shadow, link);
    }
    written->has_released = !LIST_EMPTY(leaving);
    pthread_mutex_unlock(&written->lock);
}
