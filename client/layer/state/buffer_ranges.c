#include "buffer_ranges.h"

#include "common/macros.h"

static struct buffer_range part_of(const struct resource *buffer, uint64_t offset, uint64_t size)
{
    return (struct buffer_range){ (VkBuffer)buffer->object.handle, offset,
                                  MIN(size, buffer->size - MIN(offset, buffer->size)),
                                  buffer->address ? buffer->address + offset : 0 };
}

struct buffer_range buffer_range_of(struct state *state, VkBuffer handle, uint64_t offset,
                                    uint64_t size)
{
    const struct resource *buffer = FIND(state, OBJECT_BUFFER, handle);
    return buffer ? part_of(buffer, offset, size) : (struct buffer_range){ 0 };
}

struct resource *buffer_holding(const struct state *state, uint64_t address)
{
    struct resource *buffer =
        address ? (struct resource *)ranges_overrun_buffer(&state->ranges, address) : NULL;
    return buffer && address - buffer->address < buffer->size ? buffer : NULL;
}

struct buffer_range buffer_range_at(struct state *state, uint64_t address, uint64_t size)
{
    pthread_mutex_lock(&state->lock);
    const struct resource *buffer = buffer_holding(state, address);
    const struct buffer_range range = buffer ? part_of(buffer, address - buffer->address, size)
                                             : (struct buffer_range){ .address = address };
    pthread_mutex_unlock(&state->lock);
    return range;
}

uint32_t buffer_range_entries(const struct buffer_range *range, uint64_t entry_size,
                              uint64_t stride)
{
    if (range->size < entry_size)
        return 0;
    return stride ? (uint32_t)MIN((range->size - entry_size) / stride + 1, UINT32_MAX) : UINT32_MAX;
}
