#include "ranges.h"

#include "common/macros.h"
#include "names.h"
#include "resources.h"

#include <inttypes.h>
#include <spvd/shim.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FREED_KEPT = 1024 };

struct freed_buffer {
    struct spvd_range range;
    char name[NAME_SIZE];
};

uint64_t buffer_address(struct device *device, VkBuffer buffer)
{
    VkBufferDeviceAddressInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
        .buffer = buffer,
    };
    return device->next.GetBufferDeviceAddress(device->handle, &info);
}

bool ranges_init(struct device *device)
{
    struct ranges *ranges = &device->ranges;
    ranges->freed = calloc(FREED_KEPT, sizeof(*ranges->freed));
    ranges->head = heap_alloc(&device->inputs, sizeof(struct spvd_range_head));
    if (!ranges->freed || !ranges->head)
        return false;
    memset(ranges->head->bytes, 0, sizeof(struct spvd_range_head));
    ranges_publish(device);
    return ranges->table;
}

void ranges_finish(struct ranges *ranges)
{
    free(ranges->freed);
}

void ranges_add(struct device *device, struct resource *buffer)
{
    if (buffer->address || !device->ranges.table)
        return;
    buffer->address = buffer_address(device, (VkBuffer)buffer->handle);
    if (!buffer->address)
        return;
    LIST_INSERT_HEAD(&device->ranges.live, buffer, range_link);
    device->ranges.live_count++;
    device->ranges.stale = true;
}

void ranges_remove(struct device *device, struct resource *buffer)
{
    struct ranges *ranges = &device->ranges;
    if (!buffer->address)
        return;
    struct freed_buffer *freed = &ranges->freed[ranges->freed_count++ % FREED_KEPT];
    freed->range = (struct spvd_range){ buffer->address, buffer->size };
    name_or_handle(device, VK_OBJECT_TYPE_BUFFER, buffer->handle, freed->name);
    LIST_REMOVE(buffer, range_link);
    buffer->address = 0;
    ranges->live_count--;
    ranges->stale = true;
}

struct block *ranges_publish(struct device *device)
{
    struct ranges *ranges = &device->ranges;
    struct spvd_range *all = calloc(ranges->live_count + 1, sizeof(*all));
    struct block *table =
        all ? heap_alloc(&device->inputs, spvd_range_table_size(ranges->live_count)) : NULL;
    struct block *old = NULL;
    if (table) {
        size_t count = 0;
        for (struct resource *b = LIST_FIRST(&ranges->live); b; b = LIST_NEXT(b, range_link))
            all[count++] = (struct spvd_range){ b->address, b->size };
        spvd_range_table_write(all, count, table->bytes);
        /* The exchange also drains write-combining buffers, so the table arrives first. */
        atomic_exchange(&ranges->stale, false);
        atomic_store_explicit((_Atomic uint64_t *)(void *)ranges->head->bytes, table->address,
                              memory_order_release);
        old = ranges->table;
        ranges->table = table;
    }
    free(all);
    return old;
}

static uint64_t distance(struct spvd_range range, uint64_t address)
{
    if (address < range.address)
        return range.address - address;
    return address - range.address < range.size ? 0 : address - range.address - range.size + 1;
}

bool ranges_describe(struct device *device, uint64_t address, char *text, size_t size)
{
    const struct ranges *ranges = &device->ranges;
    struct freed_buffer nearest = { 0 };
    uint64_t least = UINT64_MAX;
    for (struct resource *b = LIST_FIRST(&ranges->live); b; b = LIST_NEXT(b, range_link)) {
        struct spvd_range range = { b->address, b->size };
        if (distance(range, address) < least) {
            least = distance(range, address);
            nearest.range = range;
            name_or_handle(device, VK_OBJECT_TYPE_BUFFER, b->handle, nearest.name);
        }
    }
    const char *life = "live";
    for (size_t age = 1; age <= MIN(ranges->freed_count, FREED_KEPT); age++) {
        const struct freed_buffer *freed = &ranges->freed[(ranges->freed_count - age) % FREED_KEPT];
        if (distance(freed->range, address) < least) {
            least = distance(freed->range, address);
            nearest = *freed;
            life = "freed";
        }
    }
    snprintf(text, size, "%s (%s, %" PRIu64 " bytes at 0x%" PRIx64 "), offset %" PRId64,
             nearest.name, life, nearest.range.size, nearest.range.address,
             (int64_t)(address - nearest.range.address));
    return least != UINT64_MAX;
}
