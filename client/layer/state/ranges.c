#include "ranges.h"

#include "client/layer/report/unchecked.h"
#include "common/macros.h"

#include <inttypes.h>
#include <spvd/shim.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FREED_KEPT = 1024 };

/* An address further from a buffer than this, and than its size, is taken for a wild one. */
enum { LEAST_OVERRUN_REACH = 1 << 16 };

struct named_range {
    struct spvd_range range;
    struct lifetime lifetime;
    char name[NAME_SIZE];
};

bool ranges_init(struct ranges *ranges, struct heap *inputs)
{
    ranges->freed = calloc(FREED_KEPT, sizeof(*ranges->freed));
    ranges->head = heap_alloc(inputs, SPVD_RANGE_TABLE_ALIGNMENT);
    ranges->everything = heap_alloc(inputs, SPVD_RANGE_TABLE_ALIGNMENT);
    if (!ranges->freed || !ranges->head || !ranges->everything ||
        !range_tree_init(&ranges->live, inputs))
        return false;
    spvd_range_table_write(&(struct spvd_range){ 0, UINT64_MAX }, 1, ranges->everything->bytes);
    memset(ranges->head->bytes, 0, sizeof(struct spvd_range_head));
    ranges_publish(ranges);
    return true;
}

void ranges_finish(struct ranges *ranges)
{
    range_tree_finish(&ranges->live);
    free(ranges->freed);
}

static struct named_range name_range(const struct live_range *live)
{
    struct named_range named = { .range = live->range, .lifetime = live->buffer->lifetime };
    if (live->buffer->name)
        snprintf(named.name, sizeof(named.name), "%s", live->buffer->name);
    else
        snprintf(named.name, sizeof(named.name), "0x%" PRIx64, live->buffer->handle);
    return named;
}

void ranges_add(struct ranges *ranges, struct live_range *live, const struct object *buffer,
                struct spvd_range range)
{
    if (live->buffer || !range.address || !ranges->live.root)
        return;
    *live = (struct live_range){ buffer, range, !range_tree_insert(&ranges->live, range, live) };
    ranges->missing += live->is_missing;
    ranges->stale = true;
}

void ranges_remove(struct ranges *ranges, struct live_range *live)
{
    if (!live->buffer)
        return;
    ranges->freed[ranges->freed_count++ % FREED_KEPT] = name_range(live);
    range_tree_remove(&ranges->live, live->range.address, live);
    ranges->missing -= live->is_missing;
    live->buffer = NULL;
    ranges->stale = true;
}

struct block *ranges_publish(struct ranges *ranges)
{
    uint64_t top = ranges->missing ? 0 : range_tree_publish(&ranges->live);
    if (!top)
        count_unchecked(UNCHECKED_COMMANDS, "there was no memory for the address ranges", 1);
    return range_tree_show(&ranges->live, ranges->head->bytes,
                           top ? top : ranges->everything->address, &ranges->stale, !top);
}

static uint64_t distance(struct spvd_range range, uint64_t address)
{
    if (address < range.address)
        return range.address - address;
    return address - range.address < range.size ? 0 : address - range.address - range.size + 1;
}

const struct object *ranges_overrun_buffer(const struct ranges *ranges, uint64_t address)
{
    const struct live_range *live = range_tree_nearest(&ranges->live, address);
    return live && distance(live->range, address) <= MAX(live->range.size, LEAST_OVERRUN_REACH)
               ? live->buffer
               : NULL;
}

static size_t describe(char *text, size_t size, const struct named_range *buffer, const char *life,
                       uint64_t address)
{
    snprintf(text, size, "%s (%s, %" PRIu64 " bytes at 0x%" PRIx64 "), offset %" PRId64,
             buffer->name, life, buffer->range.size, buffer->range.address,
             (int64_t)(address - buffer->range.address));
    return strlen(text);
}

/* The latest of those that are equally near. */
static const struct named_range *nearest_freed(const struct ranges *ranges, uint64_t address)
{
    const struct named_range *nearest = NULL;
    for (size_t age = 1; age <= MIN(ranges->freed_count, FREED_KEPT); age++) {
        const struct named_range *freed = &ranges->freed[(ranges->freed_count - age) % FREED_KEPT];
        if (!nearest || distance(freed->range, address) < distance(nearest->range, address))
            nearest = freed;
    }
    return nearest;
}

bool ranges_describe(const struct ranges *ranges, uint64_t address, char *text, size_t size,
                     struct lifetime *lifetime)
{
    const struct live_range *buffer = range_tree_nearest(&ranges->live, address);
    const struct named_range *freed = nearest_freed(ranges, address);
    if (freed)
        *lifetime = freed->lifetime;
    if (!buffer)
        return freed && describe(text, size, freed, "freed", address);
    const struct named_range live = name_range(buffer);
    if (!freed || distance(freed->range, address) >= distance(live.range, address)) {
        *lifetime = live.lifetime;
        return describe(text, size, &live, "live", address);
    }
    /* Where a live buffer has taken over a freed one's memory, either may be the one meant. */
    size_t length = 0;
    if (distance(freed->range, live.range.address) == 0) {
        length = describe(text, size, &live, "live", address);
        snprintf(text + length, size - length, "; or ");
        length = strlen(text);
    }
    return describe(text + length, size - length, freed, "freed", address);
}
