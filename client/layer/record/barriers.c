#include "barriers.h"

#define ALL_ACCESSES (ACCESS(MEMORY_READ) | ACCESS(MEMORY_WRITE))

static const struct masks orders_all = { STAGE(ALL_COMMANDS), ALL_ACCESSES, STAGE(ALL_COMMANDS),
                                         ALL_ACCESSES };

/* A change of owner runs in no stage, and only one side of each of its two barriers counts. Which
 * side is not known here, so both may chain with anything. */
static struct masks for_owners(struct masks masks, uint32_t from, uint32_t to)
{
    if (from != to) {
        masks.src_stages |= STAGE(BOTTOM_OF_PIPE);
        masks.dst_stages |= STAGE(TOP_OF_PIPE);
    }
    return masks;
}

static void add_buffer(struct command_buffer *commands, struct masks masks, VkBuffer handle,
                       uint64_t offset, uint64_t size)
{
    const struct resource *buffer = FIND(commands->recorder->state, OBJECT_BUFFER, handle);
    steps_add_dependency(
        commands,
        dependency_of(masks, buffer ? region_of_buffer(buffer, offset, size) : everywhere));
}

/* A barrier may name single slices of a 3D image, and those are not told apart. */
static void add_image(struct command_buffer *commands, struct masks masks, VkImage handle,
                      const VkImageSubresourceRange *range, bool changes_layout)
{
    const struct resource *image = FIND(commands->recorder->state, OBJECT_IMAGE, handle);
    steps_add_dependency(commands,
                         dependency_of(masks, image ? region_of_image(image, range) : everywhere));
    uint32_t flags = ACCESS_WRITES;
    if (image && image->details.dimensions.is_3d &&
        (range->baseArrayLayer > 0 ||
         (range->layerCount > 1 && range->layerCount != VK_REMAINING_ARRAY_LAYERS)))
        flags |= ACCESS_SOME_LAYER;
    if (changes_layout)
        steps_touch_image(commands, handle, range, (struct usage){ TRANSITION_STAGE, 0, flags });
}

/* The two versions of each barrier differ only in their masks. A transition that comes with a
 * change of owner happens somewhere between two queues, and is not followed. */
#define OWNED(masks, barrier)                                                                      \
    for_owners(masks, (barrier)->srcQueueFamilyIndex, (barrier)->dstQueueFamilyIndex)
#define ADD_BUFFER(masks, barrier)                                                                 \
    add_buffer(commands, OWNED(masks, barrier), (barrier)->buffer, (barrier)->offset,              \
               (barrier)->size)
#define ADD_IMAGE(masks, barrier, with_transition)                                                 \
    add_image(commands, OWNED(masks, barrier), (barrier)->image, &(barrier)->subresourceRange,     \
              (with_transition) && (barrier)->oldLayout != (barrier)->newLayout &&                 \
                  (barrier)->srcQueueFamilyIndex == (barrier)->dstQueueFamilyIndex)

static struct masks old_masks(const struct old_barriers *barriers, VkAccessFlags from,
                              VkAccessFlags to)
{
    return (struct masks){ barriers->src_stages, from, barriers->dst_stages, to };
}
#define OLD_MASKS(barrier) old_masks(barriers, (barrier)->srcAccessMask, (barrier)->dstAccessMask)

void barriers_add_old(struct command_buffer *commands, const struct old_barriers *barriers,
                      bool with_transitions)
{
    if (barriers->memory_count + barriers->buffer_count + barriers->image_count == 0)
        steps_add_dependency(commands, dependency_of(old_masks(barriers, 0, 0), everywhere));
    for (uint32_t i = 0; i < barriers->memory_count; i++)
        steps_add_dependency(commands, dependency_of(OLD_MASKS(&barriers->memory[i]), everywhere));
    for (uint32_t i = 0; i < barriers->buffer_count; i++)
        ADD_BUFFER(OLD_MASKS(&barriers->buffers[i]), &barriers->buffers[i]);
    for (uint32_t i = 0; i < barriers->image_count; i++)
        ADD_IMAGE(OLD_MASKS(&barriers->images[i]), &barriers->images[i], with_transitions);
}

/* What is chained to the info may be barriers of a kind that is newer than the layer. */
void barriers_add(struct command_buffer *commands, const VkDependencyInfo *info)
{
    if (info->pNext)
        steps_add_dependency(commands, dependency_of(orders_all, everywhere));
    for (uint32_t i = 0; i < info->memoryBarrierCount; i++)
        steps_add_dependency(commands,
                             dependency_of(MASKS_OF(&info->pMemoryBarriers[i]), everywhere));
    for (uint32_t i = 0; i < info->bufferMemoryBarrierCount; i++)
        ADD_BUFFER(MASKS_OF(&info->pBufferMemoryBarriers[i]), &info->pBufferMemoryBarriers[i]);
    for (uint32_t i = 0; i < info->imageMemoryBarrierCount; i++)
        ADD_IMAGE(MASKS_OF(&info->pImageMemoryBarriers[i]), &info->pImageMemoryBarriers[i], true);
}
