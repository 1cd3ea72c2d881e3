#include "shadow_fills.h"

#include "client/layer/vk/formats.h"
#include "common/macros.h"

#include <string.h>

static void record_barrier(const struct command_buffer *commands, VkPipelineStageFlags from,
                           VkPipelineStageFlags to)
{
    gpu_record_barrier(commands->bindings.target.gpu, commands->bindings.target.handle, from,
                       VK_ACCESS_MEMORY_WRITE_BIT, to,
                       VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
}

static void record_fill(struct fills *fills, struct fill_target fill, uint32_t word)
{
    const struct command_buffer *commands = fills->commands;
    if (fill.size == 0 || memcmp(&fill, &fills->last, sizeof(fill)) == 0)
        return;
    if (!fills->last.buffer)
        record_barrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_TRANSFER_BIT);
    fills->last = fill;
    commands->next->CmdFillBuffer(commands->bindings.target.handle, fill.buffer, fill.offset,
                                  fill.size, word);
}

void fills_end(const struct fills *fills)
{
    if (fills->last.buffer)
        record_barrier(fills->commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}

static struct fill_target part_of_block(const struct block *block, uint64_t offset, uint64_t size)
{
    return (struct fill_target){ block->chunk->buffer, block_offset(block) + offset, size };
}

static struct fill_target words_of(const struct shadow *shadow, uint64_t first, uint64_t count)
{
    return shadow->block ? part_of_block(shadow->block, 4 * first, 4 * count)
                         : (struct fill_target){ shadow->own.buffer, 4 * first, 4 * count };
}

static const struct resource *find_shadowed(const struct fills *fills, enum object_kind kind,
                                            uint64_t handle)
{
    struct state *state = fills->commands->recorder->state;
    const struct resource *resource = state->written.table ? FIND(state, kind, handle) : NULL;
    return resource && resource->shadow.number && fills->commands->can_fill ? resource : NULL;
}

/* NULL if the resource counts as written. Else the recording keeps it alive. */
static const struct shadow *hold(struct command_buffer *commands, const struct resource *resource)
{
    struct shadow *shadow =
        resource ? written_hold(&resource->state->written, resource->shadow) : NULL;
    struct held_shadow *held = shadow ? command_buffer_allocate(commands, sizeof(*held)) : NULL;
    if (shadow && !held)
        shadow_release(shadow);
    if (!held)
        return NULL;
    *held = (struct held_shadow){ commands->recording->shadows, shadow };
    commands->recording->shadows = held;
    return shadow;
}

/* A buffer that is filled at once needs its shadow no more. */
void fills_write_bytes(struct fills *fills, VkBuffer handle, uint64_t offset, uint64_t size)
{
    const struct resource *buffer = find_shadowed(fills, OBJECT_BUFFER, KEY(handle));
    if (!buffer || offset >= buffer->size || size == 0)
        return;
    const uint64_t end = offset + MIN(size, buffer->size - offset);
    if (offset == 0 && end == buffer->size) {
        const uint64_t row = buffer->shadow.number * sizeof(struct spvd_shadow_memory);
        record_fill(fills,
                    part_of_block(buffer->state->written.table,
                                  row + offsetof(struct spvd_shadow_memory, tag), 4),
                    0);
        return;
    }
    const struct shadow *shadow = hold(fills->commands, buffer);
    if (shadow)
        record_fill(fills, words_of(shadow, offset / 4, (end + 3) / 4 - offset / 4),
                    shadow->id.tag | SPVD_ALL_WRITTEN);
}

static void fill_levels(struct fills *fills, const struct resource *image,
                        const VkImageSubresourceRange *range, uint32_t bits)
{
    const struct shadow *shadow = hold(fills->commands, image);
    if (!shadow)
        return;
    const struct image_dimensions *dimensions = &image->details.dimensions;
    const struct region region = region_of_image(image, range);
    const struct interval levels = region.along[AXIS_LEVEL];
    const struct interval layers = dimensions->is_3d ? interval_of(0, 1) : region.along[AXIS_LAYER];
    for (uint64_t level = levels.first; level < levels.end && layers.first < layers.end; level++)
        record_fill(
            fills,
            words_of(shadow, level * dimensions->layers + layers.first, layers.end - layers.first),
            shadow->id.tag | bits);
}

void fills_write_levels(struct fills *fills, VkImage handle, const VkImageSubresourceRange *range)
{
    fill_levels(fills, find_shadowed(fills, OBJECT_IMAGE, KEY(handle)), range, SPVD_ALL_WRITTEN);
}

void fills_write_layers(struct fills *fills, VkImage handle, const VkImageSubresourceLayers *layers)
{
    fills_write_levels(fills, handle,
                       &(VkImageSubresourceRange){ layers->aspectMask, layers->mipLevel, 1,
                                                   layers->baseArrayLayer, layers->layerCount });
}

void fills_discard(struct fills *fills, VkImage handle, const VkImageSubresourceRange *range)
{
    const struct resource *image = find_shadowed(fills, OBJECT_IMAGE, KEY(handle));
    if (!image || format_aspects(image->format) & ~range->aspectMask)
        return;
    if (!image->details.dimensions.has_slice_barriers ||
        (range->baseArrayLayer == 0 && range->layerCount == VK_REMAINING_ARRAY_LAYERS))
        fill_levels(fills, image, range, 0);
}
