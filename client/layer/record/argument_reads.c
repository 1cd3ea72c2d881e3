#include "argument_reads.h"

#include "common/macros.h"
#include "fetches.h"

/* Of entries with gaps between them only so many are followed, and the last. */
enum { MOST_APART = 16 };

static void read_part(struct command_buffer *commands, const struct buffer_range *range,
                      uint64_t offset, uint64_t size, struct usage usage)
{
    offset = MIN(offset, range->size);
    steps_touch_buffer(commands, range->handle, range->offset + offset,
                       MIN(size, range->size - offset), usage);
}

static uint32_t next_followed(uint32_t entry, uint32_t count)
{
    return entry < MOST_APART ? entry + 1 : MAX(entry + 1, count - 1);
}

static void read_entries(struct command_buffer *commands, const struct arguments *arguments)
{
    struct usage usage = { STAGE(DRAW_INDIRECT), ACCESS(INDIRECT_COMMAND_READ), 0 };
    const uint64_t size = entry_size(arguments->kind), stride = arguments->stride;
    if (arguments->has_counter) {
        read_part(commands, &arguments->counter, 0, sizeof(uint32_t), usage);
        usage.flags = ACCESS_SOME_BYTES;
    }
    if (arguments->count > 0 && (arguments->has_counter || stride == size)) {
        read_part(commands, &arguments->entries, 0, (arguments->count - 1) * stride + size, usage);
        return;
    }
    for (uint32_t i = 0; i < arguments->count; i = next_followed(i, arguments->count))
        read_part(commands, &arguments->entries, i * stride, size, usage);
}

static void read_indices(struct command_buffer *commands, const struct arguments *arguments)
{
    struct usage usage = { STAGE(INDEX_INPUT), ACCESS(INDEX_READ), 0 };
    const struct buffer_range *bound = &commands->fetches->indices.range;
    const uint64_t size = commands->fetches->index_size;
    if (arguments->is_indirect) {
        usage.flags = ACCESS_SOME_BYTES;
        read_part(commands, bound, 0, bound->size, usage);
        return;
    }
    for (uint32_t i = 0; arguments->instance_count > 0 && i < arguments->count;
         i = next_followed(i, arguments->count))
        read_part(commands, bound, indexed_entry(arguments, i)->firstIndex * size,
                  indexed_entry(arguments, i)->indexCount * size, usage);
}

void arguments_read(struct command_buffer *commands)
{
    const struct arguments *arguments = &commands->arguments;
    if (arguments->is_indirect)
        read_entries(commands, arguments);
    if (arguments->kind == ENTRY_INDEXED_DRAW && arguments->count > 0 && commands->fetches)
        read_indices(commands, arguments);
}
